#include "study/files/input_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "study/text/characters.hpp"
#include "support/error.hpp"

namespace kernelc::study {

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe"), std::fclose) {
  if (!file_) fail();
}

std::size_t InputFile::read(std::span<std::byte> buffer) {
  const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail();
  return count;
}

void InputFile::fail() const {
  const int cause = errno;
  throw Error(fmt::format("cannot read {}: {}", path_.string(), std::strerror(cause)));
}

bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  return equal_ignoring_case(path.extension().string(), extension);
}

}  // namespace kernelc::study
