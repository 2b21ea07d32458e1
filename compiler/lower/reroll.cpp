#include "compiler/lower/reroll.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "compiler/ir/term.hpp"
#include "compiler/lower/formulas.hpp"

namespace kernelc::lower {
namespace {

using FormulaId = Formula::Id;
using FormulaKind = Formula::Kind;
using Numbers = std::vector<std::int64_t>;

// In nodes. Shorter code runs faster as it stands, and compiles soon enough.
constexpr std::size_t shortest_rerolled = 300;
constexpr std::size_t length_of_loop = 30;
// Each addition waits for the last, so sums go side by side.
constexpr std::size_t sums_in_slice = 4;

/// A buffer that is filled before it is read, and never from itself. The analyses take a buffer as one value,
/// and would otherwise see products of endless degree. Those for formulas are filled in this order.
struct Area {
  enum class Role { leaves, sums, shared, terms, results };

  int sums_below = 0;  ///< on the longest way down to a leaf
  Role role = Role::leaves;
  int rank = 0;  ///< the kind of a leaf, or how many shared formulas lie below

  auto operator<=>(const Area&) const = default;
};

constexpr Area area_of_results{std::numeric_limits<int>::max(), Area::Role::results};

/// A formula with the numbers of its leaves left open, as steps whose operands are earlier steps.
struct Template {
  struct Step {
    Formula formula;
    std::optional<Area> area;  ///< of an element that has no buffer yet

    auto operator<=>(const Step&) const = default;
  };

  std::vector<Step> steps;

  auto operator<=>(const Template&) const = default;
};

/// The formulas that fit one template.
struct Family {
  Numbers positions;            ///< of their values
  std::vector<Numbers> leaves;  ///< for each step, and then for each formula
  std::vector<FormulaId> members;
};

bool is_uniform(const Numbers& numbers) {
  return std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end();
}

bool is_value(FormulaKind kind) {
  return kind == FormulaKind::steady || kind == FormulaKind::varied || kind == FormulaKind::local;
}

class Reroller {
 public:
  Reroller(Lowering& lowering, const std::vector<Assignment>& assignments)
      : build_(lowering.build), real_(lowering.real), formulas_(build_, real_) {
    std::vector<FormulaId> results;
    for (const Assignment& assignment : assignments) results.push_back(formulas_.of(assignment.value));
    length_as_written_ = formulas_.size() + results.size();
    if (length_as_written_ < shortest_rerolled) return;
    formulas_.find_sums(results);
    // The limits of derivatives are found only within one formula.
    find_shared(results, lowering.directions.empty() ? cost_of_division : 4 * cost_of_call);
    for (std::size_t i = 0; i < results.size(); ++i)
      jobs_[area_of_results].push_back({results[i], assignments[i].position});
    for (const auto& [area, jobs] : jobs_) plan(area, jobs);
  }

  [[nodiscard]] bool pays() const {
    return length_as_written_ >= shortest_rerolled && 3 * length_ <= 2 * length_as_written_;
  }

  void store(ir::BufferId results) {
    for (const auto& [area, size] : sizes_) buffers_[area] = build_.add_buffer({real_, size});
    buffers_[area_of_results] = results;
    for (const auto& [place, position] : positions_) {
      if (place.first.role != Area::Role::leaves) continue;
      const auto value = static_cast<Value>(place.second);
      const bool is_local = place.first.rank == static_cast<int>(FormulaKind::local);
      build_.at_depth(is_local ? build_.position().depth : 0,
                      [&] { build_.store(buffers_.at(place.first), build_.integer(position), value); });
    }
    for (const Batch& batch : batches_) {
      for (const auto& [steps, family] : batch.families) store_family(buffers_.at(batch.area), steps, family);
      for (const auto& [terms, sums] : batch.sums) store_sums(buffers_.at(batch.area), terms, sums);
    }
  }

 private:
  static constexpr int cost_of_division = 5;
  static constexpr int cost_of_call = 40;
  static constexpr std::int64_t no_term = -1;

  struct Job {
    FormulaId formula;
    std::int64_t position = -1;  ///< given only for a result
  };
  struct Batch {
    Area area;
    std::vector<std::pair<Template, Family>> families;
    std::map<Area, std::vector<Job>> sums;  ///< by where their terms lie
  };

  [[nodiscard]] Area area_of_terms(FormulaId sum) const { return {sums_below_[sum] - 1, Area::Role::terms}; }

  /// A formula that several others need has a place of its own, if it costs enough, and so has a sum.
  void find_shared(const std::vector<FormulaId>& results, int least_cost) {
    std::vector<int> cost(formulas_.size());
    sums_below_.resize(formulas_.size());
    for (FormulaId id = 0; id < formulas_.size(); ++id) {
      const Formula& formula = formulas_[id];
      for (const FormulaId operand : formula.operands) {
        sums_below_[id] = std::max(sums_below_[id], sums_below_[operand]);
        if (formula.kind == FormulaKind::operation) cost[id] = std::min(cost[id] + cost[operand], least_cost);
      }
      if (formula.kind == FormulaKind::sum) ++sums_below_[id];
      if (formula.kind != FormulaKind::operation) continue;
      const bool divides = formula.op == Op::divide || formula.op == Op::sqrt;
      cost[id] += formula.op == Op::maths ? cost_of_call : divides ? cost_of_division : 1;
    }

    constexpr int nobody = 0;
    constexpr int several = -1;
    std::vector<int> owners(formulas_.size(), nobody);
    int owner_count = 0;
    const auto claim = [&](FormulaId id, int owner) {
      owners[id] = owners[id] == nobody || owners[id] == owner ? owner : several;
    };
    for (const FormulaId result : results) claim(result, ++owner_count);
    std::vector<bool> is_shared(formulas_.size());
    std::set<std::pair<Area, FormulaId>> terms;
    for (FormulaId id = formulas_.size(); id-- > 0;) {
      const Formula& formula = formulas_[id];
      if (owners[id] == nobody) continue;
      if (formula.kind == FormulaKind::sum) {
        const bool is_only_result =
            owners[id] != several && owners[id] <= std::ssize(results) && results[owners[id] - 1] == id;
        is_shared[id] = !is_only_result;
        for (const FormulaId term : formula.operands) {
          if (terms.emplace(area_of_terms(id), term).second) claim(term, ++owner_count);
        }
        continue;
      }
      is_shared[id] = owners[id] == several && cost[id] >= least_cost && formula.type == real_;
      const int owner = is_shared[id] ? ++owner_count : owners[id];
      for (const FormulaId operand : formula.operands) claim(operand, owner);
    }

    std::vector<int> ranks(formulas_.size());
    for (FormulaId id = 0; id < formulas_.size(); ++id) {
      for (const FormulaId operand : formulas_[id].operands)
        ranks[id] = std::max(ranks[id], ranks[operand] + (is_shared[operand] ? 1 : 0));
      if (!is_shared[id]) continue;
      homes_[id] = formulas_[id].kind == FormulaKind::sum
                       ? Area{sums_below_[id], Area::Role::sums}
                       : Area{sums_below_[id], Area::Role::shared, ranks[id]};
      jobs_[homes_[id]].push_back({id});
    }
    for (const auto& [area, term] : terms) jobs_[area].push_back({term});
  }

  std::int64_t position_in(const Area& area, std::int64_t what) {
    const auto [found, is_new] = positions_.try_emplace({area, what});
    if (is_new) found->second = sizes_[area]++;
    return found->second;
  }

  /// A formula as a template, with the number of each leaf.
  struct Instance {
    Template pattern;
    Numbers numbers;
    std::unordered_map<FormulaId, FormulaId> steps;
  };

  FormulaId add_steps(FormulaId id, const Area& area, Instance& instance, bool is_exponent = false) {
    if (const auto known = instance.steps.find(id); known != instance.steps.end()) return known->second;
    Template::Step step;
    std::int64_t number = 0;
    const auto home = homes_.find(id);
    if (home != homes_.end() && home->second != area) {
      step = {{.kind = FormulaKind::element, .type = real_}, home->second};
      number = positions_.at({home->second, id});
    } else if (step.formula = formulas_[id]; step.formula.kind == FormulaKind::operation) {
      const bool is_power =
          step.formula.op == Op::maths && static_cast<dsl::Maths>(step.formula.number) == dsl::Maths::pow;
      for (std::size_t i = 0; i < step.formula.operands.size(); ++i)
        step.formula.operands[i] = add_steps(step.formula.operands[i], area, instance, is_power && i == 1);
    } else {
      number = step.formula.number;
      // A small power stays a constant, so that it can become products.
      const double twice = 2 * ir::Scalar{number}.real();
      if (!is_exponent || step.formula.kind != FormulaKind::constant || twice != std::floor(twice))
        step.formula.number = 0;
    }
    const auto position = static_cast<FormulaId>(instance.numbers.size());
    // Constants that happen to be equal must not set a formula apart.
    if (step.formula.kind != FormulaKind::constant) instance.steps[id] = position;
    instance.pattern.steps.push_back(std::move(step));
    instance.numbers.push_back(number);
    return position;
  }

  static bool is_loop(const Template& pattern, const Family& family) {
    return (family.members.size() - 1) * pattern.steps.size() > length_of_loop + pattern.steps.size();
  }

  void plan(const Area& area, const std::vector<Job>& jobs) {
    Batch batch{area};
    std::map<Template, Family> families;
    for (const Job& job : jobs) {
      const auto home = homes_.find(job.formula);
      if (formulas_[job.formula].kind == FormulaKind::sum && (home == homes_.end() || home->second == area)) {
        batch.sums[area_of_terms(job.formula)].push_back(job);
        continue;
      }
      Instance instance;
      add_steps(job.formula, area, instance);
      Family& family = families[std::move(instance.pattern)];
      family.leaves.resize(instance.numbers.size());
      for (std::size_t i = 0; i < instance.numbers.size(); ++i)
        family.leaves[i].push_back(instance.numbers[i]);
      family.members.push_back(job.formula);
      family.positions.push_back(job.position);
    }
    while (!families.empty()) {
      auto entry = families.extract(families.begin());
      settle(area, entry.key(), entry.mapped());
      batch.families.emplace_back(std::move(entry.key()), std::move(entry.mapped()));
    }
    for (auto& [terms, sums] : batch.sums) {
      position_in(terms, no_term);
      // Those of a slice then need little padding.
      std::ranges::sort(sums, {}, [&](const Job& job) {
        return std::tuple(formulas_[job.formula].operands.size(), job.position, job.formula);
      });
      for (Job& job : sums)
        job.position = area == area_of_results ? job.position : position_in(area, job.formula);
      length_ += 2 * length_of_loop;
    }
    batches_.push_back(std::move(batch));
  }

  /// Gives a place to each member, and to each value that a loop must look up.
  void settle(const Area& area, Template& pattern, Family& family) {
    for (std::size_t i = 0; area != area_of_results && i < family.members.size(); ++i)
      family.positions[i] = position_in(area, family.members[i]);
    const std::size_t length = pattern.steps.size() + 1;
    length_ += is_loop(pattern, family) ? length_of_loop + length : family.members.size() * length;
    for (std::size_t i = 0; is_loop(pattern, family) && i < pattern.steps.size(); ++i) {
      Template::Step& step = pattern.steps[i];
      if (!is_value(step.formula.kind) || is_uniform(family.leaves[i])) continue;
      step.area = {.rank = static_cast<int>(step.formula.kind)};
      if (step.formula.kind == FormulaKind::local) length_ += 2 * family.members.size();
      step.formula.kind = FormulaKind::element;
      for (std::int64_t& number : family.leaves[i]) number = position_in(*step.area, number);
    }
  }

  /// The one of `numbers` at `index`, from a table unless they follow a rule.
  Value look_up(ir::Type type, const Numbers& numbers, Value index) {
    if (const std::optional<ir::Scalar> known = build_.known(index))
      return build_.constant(type, {numbers[known->bits]});
    if (is_uniform(numbers)) return build_.constant(type, {numbers[0]});
    if (type == ir::Type::i64) {
      const std::int64_t stride = numbers[1] - numbers[0];
      const auto breaks_rule = [&](std::int64_t a, std::int64_t b) { return b - a != stride; };
      if (std::ranges::adjacent_find(numbers, breaks_rule) == numbers.end())
        return build_(Op::add, build_(Op::multiply, index, build_.integer(stride)),
                      build_.integer(numbers[0]));
    }
    const auto [table, is_new] = tables_.try_emplace({type, numbers});
    if (is_new) {
      ir::Buffer buffer{type, std::ssize(numbers)};
      for (const std::int64_t number : numbers) buffer.contents.push_back({number});
      table->second = build_.add_buffer(std::move(buffer));
    }
    return build_.load(table->second, index);
  }

  void count_up(std::int64_t count, bool unrolls, const std::function<void(Value index)>& action) {
    for (std::int64_t i = 0; unrolls && i < count; ++i) action(build_.integer(i));
    if (unrolls) return;
    build_.loop(build_.integer(0), build_.integer(count), {build_.boolean(true)},
                [&](Value index, const Values&) {
                  action(index);
                  return Values{build_.boolean(true)};
                });
  }

  void store_family(ir::BufferId buffer, const Template& pattern, const Family& family) {
    count_up(std::ssize(family.members), !is_loop(pattern, family), [&](Value index) {
      Values values;
      for (const auto& [formula, area] : pattern.steps) {
        const Numbers& numbers = family.leaves[values.size()];
        if (formula.kind == FormulaKind::operation) {
          ir::Node node{.op = formula.op, .type = formula.type, .immediate = formula.number};
          std::ranges::transform(formula.operands, node.slots.begin(),
                                 [&](FormulaId at) { return values[at]; });
          values.push_back(build_.add(node));
        } else if (formula.kind == FormulaKind::constant) {
          values.push_back(look_up(real_, numbers, index));
        } else if (formula.kind == FormulaKind::element) {
          values.push_back(build_.load(area ? buffers_.at(*area) : formula.buffer,
                                       look_up(ir::Type::i64, numbers, index)));
        } else {
          values.push_back(static_cast<Value>(numbers[build_.known(index).value_or(ir::Scalar{}).bits]));
        }
      }
      build_.store(buffer, look_up(ir::Type::i64, family.positions, index), values.back());
    });
  }

  /// As the product of the terms and a sparse matrix in sliced ELLPACK form: the rows of a slice take turns,
  /// and the shorter ones are padded with a term that is 0. The first row fills up the first slice.
  void store_sums(ir::BufferId buffer, const Area& terms, const std::vector<Job>& sums) {
    const std::size_t height = std::min(sums_in_slice, sums.size());
    std::vector<Job> rows((height - sums.size() % height) % height, sums.front());
    rows.insert(rows.end(), sums.begin(), sums.end());
    const std::int64_t padding = positions_.at({terms, no_term});
    Numbers positions;
    Numbers starts = {0};
    Numbers columns;
    Numbers coefficients;
    for (std::size_t first = 0; first < rows.size(); first += height) {
      const std::span slice = std::span(rows).subspan(first, height);
      const std::size_t width = formulas_[slice.back().formula].operands.size();
      for (const Job& row : slice) positions.push_back(row.position);
      for (std::size_t k = 0; k < width * height; ++k) {
        const Formula& sum = formulas_[slice[k % height].formula];
        const bool is_term = k / height < sum.operands.size();
        columns.push_back(is_term ? positions_.at({terms, sum.operands[k / height]}) : padding);
        coefficients.push_back(ir::Scalar::of(is_term ? sum.coefficients[k / height] : 1).bits);
      }
      starts.push_back(starts.back() + static_cast<std::int64_t>(width));
    }

    const auto in_turn = [&](Value turn, std::size_t row) -> Value {
      return ir::Term(build_, turn) * static_cast<double>(height) + static_cast<double>(row);
    };
    const auto add_terms = [&](Value turn, Values totals) {
      for (std::size_t row = 0; row < height; ++row) {
        const Value at = in_turn(turn, row);
        const ir::Term term(build_, build_.load(buffers_.at(terms), look_up(ir::Type::i64, columns, at)));
        const ir::Term product = term * ir::Term(build_, look_up(real_, coefficients, at));
        totals[row + 1] = ir::Term(build_, totals[row + 1]) + product;
      }
      totals[0] = build_.boolean(true);
      return totals;
    };
    build_.store(buffers_.at(terms), build_.integer(padding), build_.real(real_, 0));
    count_up(std::ssize(starts) - 1, rows.size() == height, [&](Value slice) {
      Values totals(height + 1, build_.real(real_, 0));
      totals[0] = build_.boolean(true);
      totals = build_.loop(look_up(ir::Type::i64, starts, slice),
                           look_up(ir::Type::i64, starts, ir::Term(build_, slice) + 1), totals, add_terms);
      for (std::size_t row = 0; row < height; ++row)
        build_.store(buffer, look_up(ir::Type::i64, positions, in_turn(slice, row)), totals[row + 1]);
    });
  }

  ir::Builder& build_;
  ir::Type real_;
  Formulas formulas_;
  std::size_t length_as_written_ = 0;
  std::size_t length_ = 0;
  std::vector<int> sums_below_;
  std::unordered_map<FormulaId, Area> homes_;
  std::map<Area, std::vector<Job>> jobs_;
  std::vector<Batch> batches_;
  /// Of each formula or value in an area.
  std::map<std::pair<Area, std::int64_t>, std::int64_t> positions_;
  std::map<Area, std::int64_t> sizes_;
  std::map<Area, ir::BufferId> buffers_;
  std::map<std::pair<ir::Type, Numbers>, ir::BufferId> tables_;
};

}  // namespace

bool store_by_loops(Lowering& lowering, ir::BufferId buffer, const std::vector<Assignment>& assignments) {
  Reroller reroller(lowering, assignments);
  if (!reroller.pays()) return false;
  reroller.store(buffer);
  return true;
}

}  // namespace kernelc::lower
