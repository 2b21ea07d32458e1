#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "module/description.hpp"
#include "module/device_code.hpp"
#include "module/isa.hpp"
#include "module/variant.hpp"

namespace kernelc {

/// What `kernelc build` compiles: one model for several CPUs and GPUs.
struct BuiltModule {
  struct Host {
    Isa isa;
    std::string shared_object;
    std::string within_sample;  ///< the other `Vectorisation`'s, if the model has one
    std::string for_amd;        ///< in place of `shared_object`, where that `Tuning` differs
  };
  struct Gpu {
    int architecture = 0;
    int nvrtc_version = 0;  ///< 12090 for 12.9
    DeviceCode code;
  };

  std::vector<Host> hosts;  ///< widest first
  std::vector<Gpu> gpus;
  /// For the same targets, where samples may turn stiff.
  std::shared_ptr<const BuiltModule> stiff;
  /// Likewise with the next tier of history, where they may outgrow this one's.
  std::shared_ptr<const BuiltModule> longer_history;
  /// Likewise, beside the plain model's code. Each is normalised.
  std::map<Variant, std::shared_ptr<const BuiltModule>> variants;
};

/// A model's source as it was read, which no longer depends on any file.
struct SavedSource {
  struct File {
    std::string path;
    std::string text;
    std::vector<std::uint32_t> imports;  ///< the position of the file that each `import` names
  };

  std::vector<File> files;  ///< the first imports the others
  std::string name;
  Precision precision = Precision::f64;
};

using StoredModel = std::variant<BuiltModule, SavedSource>;

/// As an archive; see module/archive.hpp.
[[nodiscard]] std::string encode(const BuiltModule& module);
[[nodiscard]] std::string encode(const SavedSource& source);
/// Throws `Error`, naming `subject`.
[[nodiscard]] StoredModel decode_model(std::string_view bytes, std::string_view subject);

/// The format that `encode` writes.
[[nodiscard]] int stored_format();

}  // namespace kernelc
