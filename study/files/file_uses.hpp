#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kernelc::study {

/// The files that a command reads and writes, noted in any order. Throws `Error` as soon as one that it
/// writes has a second use, under any name or link. A role finishes the sentence "it is ...".
class FileUses {
 public:
  void reads(const std::filesystem::path& path, std::string role);
  void writes(const std::filesystem::path& path, std::string role);

 private:
  struct Use {
    std::filesystem::path path;
    std::string role;
    std::filesystem::path target;
  };

  static void refuse_if_same(const Use& written, const Use& other, bool is_read);

  std::vector<Use> read_;
  std::vector<Use> written_;
};

}  // namespace kernelc::study
