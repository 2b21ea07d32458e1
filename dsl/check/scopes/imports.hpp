#pragma once

#include <map>
#include <set>

#include "dsl/ast.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

/// What a piece of code can see of the files' items: those of `files` that were declared before it.
struct Horizon {
  const std::set<FileId>* files = nullptr;
  int order = 0;
  bool is_library = false;
};

/// Follows the files item by item, and knows which files each of them sees.
class Imports {
 public:
  explicit Imports(const Sources& sources) : sources_(sources) {}

  void begin(const ast::File& file);
  void add(const ast::Import& import);
  /// That of the file's next item.
  Horizon next_horizon();

  [[nodiscard]] const ast::File& file() const { return *file_; }
  /// All of the library, and nothing of the user's.
  [[nodiscard]] Horizon library_horizon() const { return library_horizon_; }
  /// Whether it may lack any name, since one of its imports failed.
  [[nodiscard]] bool is_incomplete(FileId file) const { return incomplete_files_.contains(file); }

 private:
  const Sources& sources_;
  const ast::File* file_ = nullptr;
  std::map<FileId, std::set<FileId>> visible_files_;
  std::set<FileId> incomplete_files_;
  Horizon library_horizon_;
  int next_order_ = 0;
};

}  // namespace kernelc::dsl
