#pragma once

#include "support/error.hpp"

namespace kernelc::study {

/// A command line that is wrong whatever the model and the files hold. It has an exit status of its own.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace kernelc::study
