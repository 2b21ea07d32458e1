#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace kernelc::python {

/// A path or a line of source in a message need not be UTF-8.
inline nanobind::object as_text(std::string_view bytes) {
  return nanobind::steal(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace"));
}

}  // namespace kernelc::python
