#include "compiler/toolchain/nvrtc_places.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "support/own_folder.hpp"

namespace kernelc {
namespace {

namespace fs = std::filesystem;

// An earlier value is never freed, since another thread may be reading it.
std::atomic<const std::string*> given_python_path = nullptr;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// `top` is the folder of this installation, which may be the Python package.
std::vector<fs::path> folders_of_wheels(const fs::path& top) {
  const std::string* given = given_python_path;
  std::istringstream list(variable("KERNELC_PYTHON_PATH") + ":" + (given != nullptr ? *given : ""));
  std::vector<fs::path> sites;
  for (std::string site; std::getline(list, site, ':');) sites.emplace_back(site);
  sites.push_back(top.parent_path());

  std::vector<fs::path> folders;
  for (const fs::path& site : sites) {
    // Release 13 shares a folder with the rest of CUDA, where 12 has its own.
    for (const char* wheel : {"nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"}) {
      std::error_code ignored;
      if (site.is_absolute() && fs::is_directory(site / wheel, ignored)) folders.push_back(site / wheel);
    }
  }
  return folders;
}

}  // namespace

std::vector<std::string> nvrtc_candidates() {
  if (const std::string chosen = variable("KERNELC_NVRTC"); !chosen.empty()) return {chosen};

  const fs::path top = own_folder().parent_path();
  std::vector<fs::path> folders = folders_of_wheels(top);
  folders.emplace_back();  // A bare name searches the loader's path.
  for (const std::string& toolkit :
       {variable("CUDA_HOME"), variable("CUDA_PATH"), std::string("/usr/local/cuda")}) {
    if (!toolkit.empty())
      folders.insert(folders.end(), {fs::path(toolkit) / "lib64", fs::path(toolkit) / "lib"});
  }
  if (!top.empty()) folders.push_back(top / "nvrtc/lib");

  std::vector<std::string> names;
  for (const fs::path& folder : folders) {
    for (const char* library : {"libnvrtc.so.13", "libnvrtc.so.12"}) {
      const std::string name = folder / library;
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  return names;
}

void set_python_path(std::string folders) { given_python_path = new std::string(std::move(folders)); }

}  // namespace kernelc
