#pragma once

namespace kernelc::testing {

/// Has a `when`, a `stop`, an `at`, switches in time and in the state, saved values, a peak and a derivative.
/// Its samples meet them at different times, and some run backwards.
inline constexpr const char* eventful_model = R"(
  model eventful {
    param way = sign(uniform(-1, 3))
    param kept = uniform(0.7, 0.95)
    param lag = uniform(0, 1)
    param most: int = int(uniform(2, 8))
    state x = uniform(1, 3)
    state v = 0
    var bounces: int = 0
    let clock = way * t
    x' = way * v
    v' = way * (-10 - (if x < 0.5 then 0.3 else 0.1) * v + (if lag < clock < lag + 0.01 then 50 else 0))
    when x < 0 { v = -kept * v; bounces += 1 }
    when bounces >= most { stop }
    at way * (j + lag) for j in 1..3 { v += 1 }
    output path = x at way * linspace(0, 3, 7)
    output fastest = peak(v)
    output by_kept = diff(x, kept)
    solve { t1 = way * 3; rtol = 1e-6; atol = 1e-6 }
  })";

}  // namespace kernelc::testing
