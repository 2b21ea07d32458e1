#pragma once

#include <sbml/SBMLTypes.h>

#include <memory>
#include <string>
#include <vector>

namespace kernelc::sbml {

LIBSBML_CPP_NAMESPACE_USE

/// One file, with a model in it. Throws `Error` if it is malformed in a way that could change a number.
[[nodiscard]] std::unique_ptr<SBMLDocument> read_document(const std::string& path);

/// Those in the document's log that could change a number, a line for each. Empty if there are none.
[[nodiscard]] std::string errors_of(const SBMLDocument& document, const std::string& path);
/// A line of 0 is not known.
[[nodiscard]] std::string located(const std::string& path, unsigned line, std::string_view message);
/// Text from a file, with one space for each run of blanks and control characters.
[[nodiscard]] std::string on_one_line(std::string_view text);

/// The items of one of libSBML's lists.
template <class Item>
std::vector<const Item*> items_of(const ListOf* list) {
  std::vector<const Item*> items;
  for (unsigned i = 0; i < list->size(); ++i) items.push_back(static_cast<const Item*>(list->get(i)));
  return items;
}

/// A formula's root, and all the nodes below it. The root may be null.
[[nodiscard]] std::vector<const ASTNode*> nodes_of(const ASTNode* root);

}  // namespace kernelc::sbml
