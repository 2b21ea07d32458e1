#include "import/sbml/algebraic_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

namespace kernelc::sbml {
namespace {

struct Candidate {
  const Quantity* quantity;
  std::vector<std::size_t> rules;  ///< those that depend on it
  bool is_named_by_a_rule = false;

  /// Lower is likelier. What events set, or what has a value, may well be meant to keep it.
  using Rank = std::tuple<bool, bool, bool>;
  [[nodiscard]] Rank rank() const {
    return {quantity->is_set_by_events, !is_named_by_a_rule,
            quantity->value || quantity->initial_assignment != nullptr};
  }
};

std::vector<Candidate> find_candidates(std::span<const Rule* const> rules, const Quantities& quantities) {
  std::map<std::string, Candidate> by_id;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    std::set<const Quantity*> seen;
    std::vector<const SBase*> pending = {rules[i]};
    while (!pending.empty()) {
      const SBase* element = pending.back();
      pending.pop_back();
      for (const std::string& id : ids_in(*element)) {
        const Quantity& quantity = quantities.named(id, *element);
        if (!seen.insert(&quantity).second) continue;
        if (quantity.law == Law::assignment) pending.push_back(quantity.rule);
        if (quantity.law != Law::none || quantity.is_constant) continue;
        Candidate& candidate = by_id.try_emplace(id, Candidate{&quantity}).first->second;
        candidate.rules.push_back(i);
        candidate.is_named_by_a_rule |= element == rules[i];
      }
    }
  }
  std::vector<Candidate> candidates;
  for (auto& [id, candidate] : by_id) candidates.push_back(std::move(candidate));
  return candidates;
}

/// For each rule its candidate, or null. By augmenting paths, so a candidate that has a rule keeps one, and
/// the first of equal rank wins.
std::vector<const Quantity*> match(const std::vector<Candidate>& candidates, std::size_t rule_count) {
  std::multimap<Candidate::Rank, const Candidate*> by_rank;
  for (const Candidate& candidate : candidates) by_rank.emplace(candidate.rank(), &candidate);
  std::vector<const Candidate*> owners(rule_count);
  std::set<std::size_t> tried;
  const auto place = [&](const auto& self, const Candidate& candidate) -> bool {
    return std::ranges::any_of(candidate.rules, [&](std::size_t rule) {
      if (!tried.insert(rule).second || (owners[rule] != nullptr && !self(self, *owners[rule]))) return false;
      owners[rule] = &candidate;
      return true;
    });
  };
  for (const auto& [rank, candidate] : by_rank) {
    if (place(place, *candidate)) tried.clear();
  }
  std::vector<const Quantity*> unknowns;
  for (const Candidate* owner : owners) unknowns.push_back(owner != nullptr ? owner->quantity : nullptr);
  return unknowns;
}

}  // namespace

std::vector<const Rule*> algebraic_rules(const Model& model) {
  std::vector<const Rule*> rules = items_of<Rule>(model.getListOfRules());
  std::erase_if(rules, [](const Rule* rule) { return !rule->isAlgebraic() || !rule->isSetMath(); });
  return rules;
}

std::set<const Quantity*> unknowns_of_algebraic_rules(const Model& model, const Quantities& quantities) {
  const std::vector<const Rule*> rules = algebraic_rules(model);
  const std::vector<Candidate> candidates = find_candidates(rules, quantities);
  const std::vector<const Quantity*> forwards = match(candidates, rules.size());
  const std::vector<const Quantity*> backwards =
      match({candidates.rbegin(), candidates.rend()}, rules.size());
  std::set<const Quantity*> unknowns(forwards.begin(), forwards.end());
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (forwards[i] == nullptr) refuse_invalid(*rules[i], "has no quantity left to determine");
  }
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (unknowns.contains(backwards[i])) continue;
    refuse(*rules[i], fmt::format("could determine `{}` or `{}`; make the one that it should not `constant`",
                                  forwards[i]->id, backwards[i]->id));
  }
  return unknowns;
}

}  // namespace kernelc::sbml
