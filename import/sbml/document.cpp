#include "import/sbml/document.hpp"

#include <fmt/format.h>
#include <sbml/extension/SBasePlugin.h>

#include "import/sbml/flattening.hpp"

namespace kernelc::sbml {
namespace {

std::string description_of(const SBase& element) {
  std::string text = fmt::format("<{}>", element.getElementName());
  if (element.isSetId() || !element.getId().empty()) return fmt::format("{} `{}`", text, element.getId());
  const SBase* parent = element.getParentSBMLObject();
  if (parent != nullptr && parent->getTypeCode() == SBML_LIST_OF) parent = parent->getParentSBMLObject();
  if (parent == nullptr || parent->getTypeCode() == SBML_MODEL) return text;
  return parent->getTypeCode() == SBML_DOCUMENT ? text
                                                : fmt::format("{} of {}", text, description_of(*parent));
}

}  // namespace

Refusal::Refusal(Cause why, const SBase& element, std::string_view reason)
    : Error(fmt::format("{} {}", description_of(element), reason)), cause(why), line(element.getLine()) {}

Document::Document(std::string path) : path_(std::move(path)), document_(read_document(path_)) {
  if (document_->getLevel() < 2)
    throw Error(fmt::format("{}: this is SBML Level 1; convert it to Level 2 or 3", path_));
  check_packages();
  other_files_ = flatten(*document_, path_);
}

// Reading has refused those that libSBML does not know.
void Document::check_packages() const {
  for (unsigned i = 0; i < document_->getNumPlugins(); ++i) {
    const SBasePlugin& plugin = *document_->getPlugin(i);
    const std::string& package = plugin.getPackageName();
    // libSBML keeps the newer operators of the core in a package, and the drawings of Level 2 too.
    if (document_->getLevel() < 3 || package == "comp" || package == "l3v2extendedmath") continue;
    if (document_->getPackageRequired(package)) {
      throw Error(
          located(path_, document_->getLine(),
                  fmt::format("the model needs the package `{}`, but only `comp` can be run", package)));
    }
  }
}

std::string Document::explain(const Refusal& refusal) {
  if (refusal.cause == Refusal::Cause::invalid) {
    document_->checkConsistency();
    if (std::string errors = errors_of(*document_, path_); !errors.empty()) return errors;
  }
  // The line of an element of a submodel may be that of another file.
  return located(path_, other_files_.empty() ? refusal.line : 0, refusal.what());
}

}  // namespace kernelc::sbml
