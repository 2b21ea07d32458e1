#include "tools/build/depfile.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::tools {
namespace {

std::string escaped(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

// Make and Ninja have no escape in common for these, and what follows a `;` would be run.
bool ends_a_name(unsigned char c) { return c < ' ' || c == '\\' || c == ';' || c == '|'; }

}  // namespace

std::string render_depfile(const std::filesystem::path& module, const SavedSource& source,
                           const std::function<void(std::string_view)>& warn) {
  std::string rule = escaped(absolute(module)) + ':';
  for (const SavedSource::File& file : source.files) {
    const std::string path = std::filesystem::absolute(file.path);
    if (const auto found = std::ranges::find_if(path, ends_a_name); found != path.end()) {
      warn(fmt::format("a change to {:?} will not rebuild the module, since a Make rule cannot hold its {:?}",
                       path, *found));
    } else {
      rule += ' ' + escaped(path);
    }
  }
  return rule + '\n';
}

}  // namespace kernelc::tools
