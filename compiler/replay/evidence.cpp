#include "compiler/replay/evidence.hpp"

#include <algorithm>

#include "compiler/replay/cause_tracker.hpp"

namespace kernelc::replay {
namespace {

class Gatherer : public CauseTracker {
 public:
  using CauseTracker::CauseTracker;

  Evidence run(const Ending& ending) {
    start();
    for (const Checkpoint& checkpoint : ending.spoiling_steps) step_from(checkpoint);
    evidence_ = {.at_end = evidence_.at_end};
    for (const Checkpoint& checkpoint : ending.last_steps) step_from(checkpoint);
    move_to(ending.end);
    finish();
    const std::vector<const dsl::Variable*>& outputs = sample_.program.map->unit->outputs;
    for (std::size_t i = 0; i < description_.results.size(); ++i) {
      const std::string& name = description_.results[i].name;
      const auto* written = static_cast<const std::uint8_t*>(sample_.launch.results[i]);
      if (description_.results[i].kind == ResultInfo::Kind::looks_stiff && written != nullptr)
        evidence_.looks_stiff = *written != 0;
      const CausePointer& cause = cause_of_result(i);
      if (!cause || cause->kind == Cause::Kind::solver) continue;
      if (name == "status") evidence_.fault = cause;
      if (std::ranges::count(outputs, name, &dsl::Variable::name) > 0)
        evidence_.spoiled_outputs.emplace_back(name, cause);
    }
    return std::move(evidence_);
  }

 private:
  void step_from(const Checkpoint& checkpoint) {
    move_to(checkpoint);
    evidence_.last_firings.clear();
    step();
  }

  void see_note(const ir::Node& node) override {
    const auto note = static_cast<Note>(node.immediate);
    const auto position = static_cast<std::size_t>(get(node[0]).bits);
    const double value = number(node[1]);
    Notes& notes = evidence_.at_end;
    if (note == Note::switches && !evidence_.steps.empty() && value != notes(note, position))
      ++evidence_.flips[position];
    notes.set(note, position, {value, causes_[node[1]]});
    if (note == Note::time) moment_ = {value};
    if (note == Note::next_time) moment_ = {notes(Note::time), value};
    if (note == Note::is_accepted) evidence_.steps.push_back(notes);
    if (note != Note::action) return;
    ++evidence_.firings[static_cast<std::size_t>(value)];
    ++evidence_.last_firings[static_cast<std::size_t>(value)];
  }

  Evidence evidence_;
};

}  // namespace

void Notes::set(Note note, std::size_t position, Entry entry) {
  std::vector<Entry>& entries = entries_.at(static_cast<std::size_t>(note));
  if (position >= entries.size()) entries.resize(position + 1);
  entries[position] = std::move(entry);
}

Evidence gather_evidence(const Sample& sample, const Ending& ending) { return Gatherer(sample).run(ending); }

}  // namespace kernelc::replay
