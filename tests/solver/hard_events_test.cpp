#include <doctest/doctest.h>

#include "tests/support/hard_event_cases.hpp"

namespace kernelc::testing {

TEST_CASE("the hard cases of events, switches and saved values come out right both ways") {
  for (const TwoWayCase& subject : hard_event_cases()) check_with_each_method(subject);
}

}  // namespace kernelc::testing
