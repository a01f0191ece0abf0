// Measures the Mapping panel's frames against the 33 ms of 30 a second, in processor time:
//
//   mapping_speed [--size WIDTHxHEIGHT] [--dark] [--pictures FOLDER] [-I FOLDER]... [EXAMPLE or FILE]...
//
// The whole gallery is the default. Of a file, the first instantiation of each kernel is measured.

#include "core/convert/converter.h"
#include "core/gallery/gallery.h"
#include "core/mapping/map_kernel.h"
#include "views/common/theme.h"
#include "views/mapping/mapping_view.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QEventLoop>
#include <QFile>
#include <QMouseEvent>
#include <QTimer>

#include <ctime>
#include <fmt/format.h>
#include <set>

namespace {

using namespace tilescope;

template <class Work>
double millisecondsOf(Work work) {
  const std::clock_t began = std::clock();
  work();
  return 1e3 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
}

/// Of the frames that begin a phase, and those within its fade. Each is painted whole.
double slowestPlayingFrame(views::MappingView& view) {
  constexpr int mostPhases = 8, fadeMs = 300, intoFadeMs = 40;
  const auto phases = static_cast<int>(view.overview()->mapping.blocks[view.chosenFocus().block].phases.size());
  double slowest = 0;
  for (int phase = 0; phase < phases; phase += phases / mostPhases + 1) {
    const double beginning = millisecondsOf([&] {
      view.setPhase(phase, fadeMs);
      view.repaint();
    });
    QEventLoop waiting;
    QTimer::singleShot(intoFadeMs, &waiting, &QEventLoop::quit);
    waiting.exec();
    slowest = std::max({slowest, beginning, millisecondsOf([&] { view.repaint(); })});
  }
  view.setPhase(std::nullopt);
  return slowest;
}

/// The pointer visits the first, a middle and the last element of each array.
double slowestPointingFrame(views::MappingView& view) {
  const std::vector<mapping::Array>& arrays = view.overview()->mapping.arrays;
  double slowest = 0;
  for (int array = 0; array < std::ssize(arrays); ++array)
    for (const int64_t cell : {int64_t{0}, arrays[array].cells() * 2 / 5, arrays[array].cells() - 1}) {
      const QPointF place = view.boxOf(views::Side::Cuda, {array, cell}).center();
      QMouseEvent move(QEvent::MouseMove, place, view.mapToGlobal(place), Qt::NoButton, {}, {});
      slowest = std::max(slowest, millisecondsOf([&] {
                           QApplication::sendEvent(&view, &move);
                           view.repaint();
                         }));
    }
  return slowest;
}

struct Figures {
  std::vector<double> tracing, first, playing, pointing;
};

void measure(const KernelResult& kernel, const QString& name, const QCommandLineParser& line, Figures& all) {
  const ShapeResult* shape = kernel.isConverted() ? &kernel.shapes.front() : nullptr;
  tl::expected<mapping::Overview, std::string> traced;
  const double tracing = millisecondsOf([&] {
    traced = mapping::mapKernel(
        {*kernel.inspection, shape ? shape->program.get() : nullptr, shape ? shape->tiling : tile::Tiling()});
  });
  if (!traced) return fmt::print("{:<44} {}\n", name.toStdString(), traced.error());
  views::MappingView view(nullptr);
  view.resize(line.value("size").section('x', 0, 0).toInt(), line.value("size").section('x', 1).toInt());
  view.show();
  QApplication::processEvents();
  all.tracing.push_back(tracing);
  all.first.push_back(millisecondsOf([&] {
    view.setOverview(std::make_shared<const mapping::Overview>(std::move(*traced)));
    view.repaint();
  }));
  if (line.isSet("pictures")) view.grab().save(line.value("pictures") + "/" + name + ".png");
  all.playing.push_back(slowestPlayingFrame(view));
  all.pointing.push_back(slowestPointingFrame(view));
  fmt::print("{:<44} {:>7.0f} {:>7.1f} {:>7.1f} {:>7.1f}  {}\n", name.toStdString(), tracing, all.first.back(),
             all.playing.back(), all.pointing.back(), view.overview()->mapping.launch);
  std::fflush(stdout);
}

Conversion convert(Converter& converter, const QString& name, const QStringList& folders) {
  ConvertOptions options{.check = false, .keepIr = true, .inspect = true};
  for (const QString& folder : folders) options.includeFolders.push_back(folder.toStdString());
  if (const gallery::Entry* entry = gallery::find(name.toStdString())) {
    options.launch = sim::parseLaunchFile(entry->smallLaunch, {}).value();
    return converter.convert({std::string(entry->source), entry->path()}, options);
  }
  QFile file(name);
  if (!file.open(QIODevice::ReadOnly)) throw std::runtime_error("cannot read " + name.toStdString());
  return converter.convert({file.readAll().toStdString(), name.toStdString()}, options);
}

} // namespace

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  QApplication application(argc, argv);
  QCommandLineParser line;
  line.addOptions({{"size", "Of the picture", "WIDTHxHEIGHT", "1920x1000"},
                   {"dark", "Use the dark colours"},
                   {"pictures", "Save each picture there", "FOLDER"},
                   {"I", "An include folder", "FOLDER"}});
  line.process(application);
  views::applyTheme(application, {line.isSet("dark") ? views::Look::Scheme::Dark : views::Look::Scheme::Light});
  QStringList names = line.positionalArguments();
  if (names.empty())
    for (const gallery::Entry& entry : gallery::entries()) names << views::toQt(entry.name);

  fmt::print("{:<44} {:>7} {:>7} {:>7} {:>7}\n", "ms", "tracing", "first", "playing", "pointer");
  Converter converter;
  Figures all;
  for (const QString& name : names) {
    std::set<std::string> seen;
    for (const KernelResult& kernel : convert(converter, name, line.values("I")).kernels)
      if (kernel.inspection && seen.insert(kernel.name).second)
        measure(kernel, name.contains('.') ? views::toQt(kernel.name) : name, line, all);
  }
  if (all.tracing.empty()) return 1;
  for (auto* column : {&all.tracing, &all.first, &all.playing, &all.pointing}) std::ranges::sort(*column);
  for (const auto& [title, at] : {std::pair{"median", all.first.size() / 2}, {"slowest", all.first.size() - 1}})
    fmt::print("{:<44} {:>7.0f} {:>7.1f} {:>7.1f} {:>7.1f}\n", title, all.tracing[at], all.first[at], all.playing[at],
               all.pointing[at]);
}
