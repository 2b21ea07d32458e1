#include "tests/support/network_case.hpp"

#include <cmath>

namespace kernelc::testing {

// A = exp(-clock) falls to a half at log 2, and is read again `lag` later.
TwoWayCase network_with_queue() {
  const double half_life = std::log(2.0);
  const auto scenario = [&](double lag, double cancelled) {
    return Scenario{{{"lag", lag}, {"end", 3}},
                    {{"B", 2 * (1 - std::exp(-3.0))},
                     {"first", 0},
                     {"then_", half_life + lag},
                     {"captured", 0.5},
                     {"current", std::exp(-lag) / 2},
                     {"order", 21},
                     {"cancelled", cancelled},
                     {"coin", 1},
                     {"fed", 2.25},
                     {"seen", {0, 1}}}};
  };
  return {"a network",
          "",
          R"(
    param lag; param most = 2
    state A = 1; state B
    reaction A -> 2 * B: way * A
    state fed; reaction -> fed: way * [0, 3, 0.5][digitize(clock, [1, 1.5])]
    when B > most { fail }
    var first = nan; var then_; var captured; var current; var order; var cancelled; var coin; var dosed
    when A > 0.9 from t0 { first = clock }
    when A < 0.5 after lag with A0 = A { then_ = clock; captured = A0; current = A }
    when clock > 1 priority 1 { order = 10 * order + 1 }
    when clock > 1 priority 2 { order = 10 * order + 2 }
    when 1 < clock and clock < 1.5 after lag not persistent { cancelled = 1 }
    when clock > 2 and coin == 0 priority 0 not persistent { coin += 1 }
    when clock > 2 and coin == 0 priority 0 not persistent { coin += 1 }
    when clock >= 2.5 { dosed += 1 }
    when clock > 2.5 { dosed += 1 }
    output seen = dosed at way * [2.4, 2.5])",
          "saved = after",
          {scenario(0.25, 1),
           scenario(0.75, 0),
           {{{"lag", 1}, {"end", 3}, {"most", 1.5}}, {{"A", 0.25}}, {"invalid"}}}};
}

}  // namespace kernelc::testing
