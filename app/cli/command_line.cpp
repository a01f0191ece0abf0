#include "app/cli/command_line.h"

#include "core/base/gpus.h"
#include "core/report/text.h"

#include <CLI/CLI.hpp>

namespace tilescope::cli {
namespace {

using Command = Invocation::Command;

template <class Value>
Value orComplain(const std::string& option, const std::string& text, tl::expected<Value, std::string> value) {
  if (!value) throw CLI::ValidationError(option + " " + text, value.error());
  return std::move(*value);
}

/// An option with one value, which may be given again. It never takes the paths that follow it.
CLI::Option* addRepeated(CLI::App& app, const std::string& name, const std::string& value, const std::string& help,
                         const std::function<void(const std::string&)>& take) {
  const auto takeAll = [take](const std::vector<std::string>& texts) {
    std::ranges::for_each(texts, take);
    return true;
  };
  return app.add_option(name, takeAll, help)->type_name(value)->take_all();
}

CLI::Option* addSingle(CLI::App& app, const std::string& name, const std::string& value, const std::string& help,
                       const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(value);
}

int architectureNamed(const std::string& name) {
  for (const int number : {80, 86, 87, 89, 90, 100, 103, 110, 120, 121})
    for (const char* suffix : {"", "a", "f"})
      if (name == "sm_" + std::to_string(number) + suffix) return number;
  throw CLI::ValidationError("--arch " + name, "cuTile supports sm_80 to sm_121; write the architecture like sm_90");
}

std::string knownGpu(const std::string& name) {
  if (gpuNamed(name) != nullptr) return name;
  std::string names;
  for (const Gpu& gpu : knownGpus()) names += (names.empty() ? "" : ", ") + std::string(gpu.name);
  throw CLI::ValidationError("--gpu " + name, "the known GPUs are " + names);
}

void addForce(CLI::App& app, Invocation& call) {
  app.add_flag("--force", call.force, "Overwrite a file that tilescope did not write, or that has been edited since");
}

void addCommonOptions(CLI::App& app, Invocation& call) {
  ConvertOptions& options = call.options;
  addRepeated(app, "--kernel", "NAME", "Process only this kernel; 'NAME<64,float>' instantiates a template",
              [&](const std::string& name) { options.kernels.push_back(name); });
  addRepeated(
      app, "--block", "X[,Y[,Z]]", "The block shape; repeat the option to support several shapes in one launcher",
      [&](const std::string& text) { options.blocks.push_back(orComplain("--block", text, parseBlockShape(text))); });
  addSingle(app, "--launch", "FILE", "The launch file to use; by default, NAME.launch.json next to NAME.cu",
            [&](const std::string& path) { call.launchPath = path; });
  addRepeated(app, "-I", "FOLDER", "Add a folder to the include path",
              [&](const std::string& folder) { options.includeFolders.push_back(folder); });
  // When -D and -U name the same macro, the later one wins, so both are handled in command-line order.
  addRepeated(app, "-D", "NAME[=VALUE]", "Define a macro", [&](const std::string& define) {
    std::erase(options.undefines, define.substr(0, define.find_first_of("=(")));
    options.defines.push_back(define);
  })->trigger_on_parse();
  addRepeated(app, "-U", "NAME", "Undefine a macro, even if a missing header may define it",
              [&](const std::string& name) { options.undefines.push_back(name); })
      ->trigger_on_parse();
  addForce(app, call);
  addSingle(app, "--form", "lifted|faithful",
            "lifted (the default) uses whole-tile operations; faithful maps each thread to a tile element",
            [&](const std::string& name) {
              if (name != "lifted" && name != "faithful")
                throw CLI::ValidationError("--form " + name, "the form must be lifted or faithful");
              options.form = name == "lifted" ? Form::Lifted : Form::Faithful;
            });
  addSingle(app, "--tile", "SHAPE[,HINT=N]",
            "The tile shape and compiler hints, such as 1024 or 128x128x64,occupancy=2", [&](const std::string& text) {
              const tile::Configuration asked = orComplain("--tile", text, tile::parseConfiguration(text));
              options.tile = asked.extents;
              options.hints = asked.hints;
            });
  app.add_flag("--tf32{once}")
      ->description("Run fp32 matrix multiplies on tensor cores in TF32; =split uses 3xTF32 for more precision")
      ->each([&](const std::string& way) {
        if (way != "once" && way != "split")
          throw CLI::ValidationError("--tf32=" + way, "write either --tf32 or --tf32=split");
        options.tf32 = way == "split" ? tile::Tf32::Split : tile::Tf32::Once;
      });
  app.add_flag_callback(
      "--use_fast_math", [&] { options.defines.emplace_back("__TILESCOPE_FAST_MATH__"); },
      "Approximate fp32 division and maths functions in CUDA code, as this option of nvcc does");
  addSingle(app, "--arch", "sm_NN", "The target architecture, which sets __CUDA_ARCH__; sm_90 by default",
            [&](const std::string& name) { options.architecture = architectureNamed(name); });
  addSingle(app, "--gpu", "NAME", "The GPU to model for occupancy and predicted time, such as H200",
            [&](const std::string& name) { options.gpu = knownGpu(name); });
  addSingle(app, "--platform", "cuda|opencl|metal", "The source language; detected from the code by default",
            [&](const std::string& name) {
              options.platform = platformNamed(name);
              if (!options.platform)
                throw CLI::ValidationError("--platform " + name, "the platform must be cuda, opencl or metal");
            });
}

CLI::App& addCommand(CLI::App& app, Invocation& call, Command command, const std::string& name,
                     const std::string& help) {
  CLI::App& added = *app.add_subcommand(name, help);
  added.callback([&call, command] { call.command = command; });
  added.add_option("PATH", call.paths, "Sources, scripts or notebooks with kernels, or folders; - is standard input")
      ->required()
      ->type_name("");
  addCommonOptions(added, call);
  added
      .add_option("-j,--jobs", call.jobs,
                  "The number of files and kernels to process in parallel; one per CPU core by default")
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N");
  if (command != Command::Check)
    added.add_flag_callback(
        "--no-check", [&call] { call.options.check = false; }, "Do not check the conversion in simulation");
  return added;
}

void addTargetOptions(CLI::App& command, Invocation& call) {
  RunCall& run = call.run;
  command
      .add_option("--via", run.target.via,
                  "Reach a remote GPU through this command, such as 'ssh host' or 'srun --gpus=1'")
      ->type_name("COMMAND");
  command
      .add_option("--runner", run.target.runner,
                  "A tilescope-runner installed on the GPU machine; by default, a copy is sent")
      ->type_name("PROGRAM");
  command
      .add_option("--python", run.settings.python, "The Python on the GPU machine that has cuTile; python3 by default")
      ->type_name("PROGRAM");
  command.add_flag("--json", call.json, "Print JSON");
}

void describeGpuCommands(CLI::App& app, Invocation& call) {
  RunCall& asked = call.run;
  const auto seconds = CLI::Range(0.001, 1e6).description("");
  CLI::App& run = addCommand(app, call, Command::Run, "run",
                             "Run the original and the conversion on a GPU, compare their results and time them");
  run.get_option("PATH")->required(false);
  addTargetOptions(run, call);
  CLI::Option* output = run.add_option("-o,--output", call.output, "Write the results to this file as they arrive")
                            ->type_name("OUT.json");
  CLI::Option* job = run.add_option("--job", asked.jobFolder,
                                    "Write the job to a folder instead of running it, to copy to a GPU machine by hand")
                         ->type_name("DIR")
                         ->excludes(output)
                         ->excludes("--via")
                         ->excludes("--json");
  run.add_option("--results", asked.resultsPath,
                 "Show a saved run instead of running; with --tune, save its fastest tiles")
      ->type_name("FILE")
      ->excludes(job);
  CLI::Option* untimed = run.add_flag_callback(
      "--no-time", [&] { asked.settings.isTimed = false; }, "Compare the results without timing the kernels");
  CLI::Option* tune =
      run.add_flag("--tune", asked.tunes, "Also time other tile shapes, and save the fastest in the launch file")
          ->excludes(untimed);
  run.add_option("--candidates", asked.candidates, "The number of tile shapes that --tune tries; 8 by default")
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N")
      ->needs(tune);
  run.add_option("--sweep", asked.sweep, "Also run other problem sizes: auto, n, n=1024,65536 or M,N,K=256,512")
      ->type_name("SIZES");
  run.add_flag("--both-forms", asked.bothForms, "Run both the lifted and the faithful form");
  run.add_option("--module", asked.modulePath, "Run this module's launchers in place of a fresh conversion")
      ->type_name("EDITED.py")
      ->excludes(tune, "--both-forms", "--results");
  run.add_option("--launch-suffix", asked.launchSuffix,
                 "Use the launch file NAME.WORD.json next to each NAME.cu, if there is one")
      ->type_name("WORD")
      ->excludes("--launch");
  run.add_flag("--native", asked.native, "Benchmark the five kernels of tile_cuda against their minimum throughputs");
  run.add_option("--limit", asked.settings.kernelSeconds, "The time limit for one kernel; 10 seconds by default")
      ->check(seconds)
      ->type_name("SECONDS");
  run.add_option("--compile-limit", asked.settings.compileSeconds,
                 "The time limit for one compilation; 120 seconds by default")
      ->check(seconds)
      ->type_name("SECONDS");
  run.add_option("--budget", asked.settings.budgetSeconds, "The time limit for the whole job")
      ->check(seconds)
      ->type_name("SECONDS");

  CLI::App& doctor = *app.add_subcommand("doctor", "Check what is needed to run on a GPU, and report what is missing");
  doctor.callback([&call] { call.command = Command::Doctor; });
  addTargetOptions(doctor, call);
  addForce(doctor, call);
}

void describeCommands(CLI::App& app, Invocation& call) {
  app.set_version_flag("--version", "tilescope " TILESCOPE_VERSION);
  app.require_subcommand(0, 1);
  CLI::Option* files = app.add_option("FILE", call.paths, "Files or folders to open in the window")->type_name("");
  addCommonOptions(app, call);
  CLI::Option* panel =
      app.add_option("--panel", call.panel, "Bring this panel to the front")
          ->check(CLI::IsMember({"kernels", "source", "pattern", "cutile", "ir", "tiles", "memory", "threads", "run",
                                 "problems", "lesson", "project", "summary", "compare", "mapping"}))
          ->type_name("NAME");
  CLI::Option* screenshot =
      app.add_option("--screenshot", call.screenshot, "Save a screenshot once the window is idle, and exit")
          ->type_name("OUT.png");

  app.add_flag("--enlarge", call.enlarge, "Let the panel named by --panel fill the window")->needs(panel);
  CLI::Option* layout = app.add_option("--layout", call.layout, "Start with this panel layout")
                            ->check(CLI::IsMember({"explore", "measure", "learn"}));
  CLI::Option* theme =
      app.add_option("--theme", call.theme, "Start with this colour theme")->check(CLI::IsMember({"light", "dark"}));
  CLI::Option* example = app.add_option("--example", call.examples, "Open an example kernel from the gallery")
                             ->allow_extra_args(false)
                             ->type_name("NAME");
  CLI::Option* lesson =
      app.add_option("--lesson", call.lesson, "Open a lesson")->check(CLI::PositiveNumber)->type_name("N");

  CLI::App& convert = addCommand(app, call, Command::Convert, "convert", "Convert every kernel to cuTile Python");
  convert.add_option("-o,--output", call.output, "The output file or folder; standard output by default")
      ->type_name("OUT");
  convert.add_flag("--pytest", call.pytest,
                   "Also write test_NAME.py, which compares the original and the conversion on a GPU");

  CLI::App& check = addCommand(app, call, Command::Check, "check",
                               "Simulate the source and the conversion on the CPU, and compare their results");
  check.add_option("--save", call.saveFolder, "Save the resulting arrays to DIR/source and DIR/tile")->type_name("DIR");
  check.add_option("--save-launch", call.saveLaunchFolder, "Save the launch that was simulated, with its input arrays")
      ->type_name("DIR");

  CLI::App& analyze =
      addCommand(app, call, Command::Analyze, "analyze", "Show each kernel's pattern, semantics and memory behaviour");
  analyze.add_flag("--json", call.json, "Print JSON");
  analyze.add_flag("--ir", call.simtIr, "Print the SIMT IR");
  analyze.add_flag("--tile-ir", call.tileIr, "Print the tile IR");
  analyze.add_flag("--host-ir", call.options.keepHostCode, "Print the host IR, and the launches that it makes")
      ->excludes("--json");

  CLI::App& report = addCommand(app, call, Command::Report, "report", "Write an HTML, Markdown or JSON report");
  report.add_option("-o,--output", call.output, "A .html, .md or .json file")->required()->type_name("OUT");
  report.add_option("--results", call.run.resultsPath, "Include GPU results that were saved with `run -o`")
      ->type_name("FILE");

  CLI::App& port = addCommand(app, call, Command::Port, "port",
                              "Write a Python package that stands in for an extension: its kernels and its host code");
  port.get_option("PATH")->description("The extension's CUDA and C++ sources, or folders that hold them");
  port.add_option("-o,--output", call.output, "The package's folder")->required()->type_name("DIR");
  for (const char* name : {"--kernel", "--launch", "--platform"}) port.remove_option(port.get_option(name));

  describeGpuCommands(app, call);

  for (CLI::App* command : app.get_subcommands({}))
    for (CLI::Option* windowOnly : {files, panel, screenshot, layout, theme, example, lesson})
      command->excludes(windowOnly);
}

} // namespace

tl::expected<Invocation, ExitStatus> parseCommandLine(int argc, const char* const* argv) {
  Invocation call;
  CLI::App app("Converts CUDA kernels to cuTile Python. Without a command, opens the window.", "tilescope");
  describeCommands(app, call);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    app.exit(done);
    return tl::unexpected(Done);
  } catch (const CLI::ParseError& error) {
    return tl::unexpected(complain(std::string(error.what()) + " (see --help)"));
  }
  if (!call.launchPath.empty()) {
    auto launch = sim::readLaunchFile(call.launchPath);
    if (!launch) return tl::unexpected(complain(launch.error()));
    call.options.launch = std::move(*launch);
  }
  call.options.keepIr = call.simtIr || call.tileIr || call.options.keepHostCode;
  if (call.command == Command::Analyze) call.options.inspect = call.json || !call.options.keepIr;
  if (call.command == Command::Report) call.options.inspect = call.options.keepIr = true;
  call.options.keepBuffers = !call.saveFolder.empty() || !call.saveLaunchFolder.empty();
  return call;
}

ExitStatus complain(const std::string& message) {
  std::cerr << "tilescope: error: " + report::printable(message) + "\n";
  return BadCall;
}

} // namespace tilescope::cli
