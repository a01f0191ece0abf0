#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

bool isTableRow(const Traits& traits, const Access& access) {
  const auto isLoadedId = [&](const auto& picked) {
    const auto loads = traits.copiedLoads(picked.first);
    return !loads.empty() || traits.flow.definition(picked.first).code == Opcode::ShuffleIndex;
  };
  return access.isGlobal() && traits.picksRow(access) && std::ranges::all_of(traits.dataStrides(access), isLoadedId);
}

bool weighLookup(Match& match, const Traits& traits) {
  const auto& accesses = traits.flow.accesses();
  const auto row =
      std::ranges::find_if(accesses, [&](const Access& load) { return load.isLoad() && isTableRow(traits, load); });
  if (row == accesses.end()) return false;
  const Buffers table = bufferBit(*row);
  const auto output = std::ranges::find_if(traits.outputs, [&](const Output& found) {
    return ((found.history.direct | found.history.reduced) & table) != 0;
  });
  if (output == traits.outputs.end() || output->op()->target == row->op->target) return false;

  weigh(match, row->op, "table_row", 0.55, "A loaded index selects a row of a table.");
  const History& history = output->history;
  if (history.has(Mark::Product) && !history.has(Mark::Trig)) {
    weigh(match, output->op(), "multiplied", -0.2, "The row is multiplied by other data.");
  } else if ((history.reduced & table) != 0) {
    weigh(match, output->op(), "pooled_rows", 0.3, "Several rows are pooled into one.");
    match.variant = "embedding_bag";
  } else if (history.has(Mark::Trig) || history.direct != table) {
    weigh(match, output->op(), "position_added", 0.3,
          "A positional embedding, either a second row or a sinusoid, is added.");
    match.variant = "positional_embedding";
  } else {
    weigh(match, output->op(), "row_copied", 0.35, "The row is copied to the output.");
  }
  return true;
}

bool weighGradient(Match& match, const Traits& traits) {
  const auto addsToRow = [&](const Output& output) {
    const bool adds =
        !output.isStore() || ((output.history.direct | output.history.reduced) & bufferBit(*output.access)) != 0;
    return adds && isTableRow(traits, *output.access) && (output.history.direct | output.history.reduced) != 0;
  };
  return weigh(match, traits.firstOutput(addsToRow), "row_updated", 0.8,
               "Data is added to the table row that a loaded index selects, as in a backward pass.");
}

void weighSinusoid(Match& match, const Traits& traits) {
  const auto isWave = [](const Output& output) {
    return output.history.has(Mark::Trig) && output.history.has(Mark::Power);
  };
  if (traits.rotations.empty() && traits.reduced.empty() && traits.firstOp(Opcode::Sin) &&
      traits.firstOp(Opcode::Cos) &&
      weigh(match, traits.firstOutput(isWave), "sinusoids", 0.75,
            "The outputs are sines and cosines of the position, at frequencies that are powers of a base."))
    match.variant = "positional_embedding";
}

} // namespace

Match matchEmbedding(const Traits& traits) {
  Match match{"embedding", "embedding_lookup"};
  if (!weighLookup(match, traits) && !weighGradient(match, traits)) weighSinusoid(match, traits);
  return match;
}

} // namespace tilescope::patterns
