#include "study/files/file_uses.hpp"

#include <fmt/format.h>

#include "support/error.hpp"

namespace kernelc::study {
namespace {

namespace fs = std::filesystem;

/// Where writing to `path` would end up. A link counts even if its file is yet to be written.
fs::path final_target(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    if (error) break;
    // `missing/../link` is resolved only on the second turn.
    const fs::path next = fs::is_symlink(resolved, error)
                              ? resolved.parent_path() / fs::read_symlink(resolved, error)
                              : resolved;
    if (next == path) break;
    path = next;
  }
  return path;
}

}  // namespace

void FileUses::refuse_if_same(const Use& written, const Use& other, bool is_read) {
  if (std::error_code absent;
      written.target != other.target && !fs::equivalent(written.target, other.target, absent))
    return;
  const std::string alias = written.path == other.path ? "" : fmt::format(" ({})", other.path.string());
  throw Error(fmt::format("cannot write {} as {}: it is {}{}{}\n  hint: choose another name or folder",
                          written.path.string(), written.role, is_read ? "" : "also ", other.role, alias));
}

void FileUses::reads(const fs::path& path, std::string role) {
  const Use& use = read_.emplace_back(Use{path, std::move(role), final_target(path)});
  for (const Use& written : written_) refuse_if_same(written, use, true);
}

void FileUses::writes(const fs::path& path, std::string role) {
  Use use{path, std::move(role), final_target(path)};
  for (const Use& read : read_) refuse_if_same(use, read, true);
  for (const Use& written : written_) refuse_if_same(use, written, false);
  written_.push_back(std::move(use));
}

}  // namespace kernelc::study
