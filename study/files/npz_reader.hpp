#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "study/files/npy.hpp"

struct zip;

namespace kernelc::study {

/// An archive of .npy files. Members are read only when asked for, so the others may hold anything.
class NpzReader {
 public:
  explicit NpzReader(std::filesystem::path path);

  /// The arrays' names, without `.npy`.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The archive must outlive it.
  [[nodiscard]] NpyReader open(std::size_t member) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::vector<std::string> names_;
};

}  // namespace kernelc::study
