#include "import/sbml/flattening.hpp"

#include <fmt/format.h>
#include <sbml/conversion/ConversionProperties.h>
#include <sbml/packages/comp/common/CompExtensionTypes.h>
#include <sbml/packages/comp/util/SBMLResolver.h>
#include <sbml/packages/comp/util/SBMLResolverRegistry.h>
#include <sbml/packages/comp/util/SBMLUri.h>

#include <algorithm>
#include <filesystem>

#include "support/error.hpp"

namespace kernelc::sbml {
namespace {

constexpr std::string_view local_suffix = "__local_to_its_law";

struct Findings {
  std::set<std::string> files;
  std::string first_error;
  bool converts_time = false;
  bool has_rate_in_submodel = false;
};

// libSBML puts the ids of an outer model into kinetic laws, where a local parameter of that id would take
// their place.
void set_locals_apart(KineticLaw& law, Model& model) {
  for (unsigned i = 0; law.isSetMath() && i < law.getNumParameters(); ++i) {
    Parameter& local = *law.getParameter(i);
    const std::string id = local.getId();
    // If it is deleted, its id must stand for what it had hidden.
    const bool hides = model.getParameter(id) != nullptr || model.getSpecies(id) != nullptr ||
                       model.getCompartment(id) != nullptr || model.getReaction(id) != nullptr;
    if (local.isSetMetaId() && hides) continue;
    local.setId(id + std::string(local_suffix));
    const std::unique_ptr<ASTNode> renamed(law.getMath()->deepCopy());
    renamed->renameSIdRefs(id, local.getId());
    law.setMath(renamed.get());
  }
}

/// `outermost` is the model that is to be run, if it is in this document.
void prepare(SBMLDocument& document, const Model* outermost, Findings& findings) {
  const std::unique_ptr<List> elements(document.getAllElements());
  while (elements->getSize() > 0) {
    auto& element = *static_cast<SBase*>(elements->remove(0));
    SBase* owner = &element;
    while (owner != nullptr && dynamic_cast<Model*>(owner) == nullptr) owner = owner->getParentSBMLObject();
    if (const auto* submodel = dynamic_cast<const Submodel*>(&element))
      findings.converts_time |= submodel->isSetTimeConversionFactor();
    if (owner == nullptr || owner == outermost) continue;
    findings.has_rate_in_submodel |=
        std::ranges::count(nodes_of(element.getMath()), AST_FUNCTION_RATE_OF, &ASTNode::getType) > 0;
    if (auto* law = dynamic_cast<KineticLaw*>(&element)) set_locals_apart(*law, dynamic_cast<Model&>(*owner));
  }
}

/// Reads the files of submodels as strictly as the first, and lists them. Each is named by a path from the
/// file that uses it, so nothing is fetched.
class SubmodelFiles : public SBMLResolver {
 public:
  explicit SubmodelFiles(std::shared_ptr<Findings> findings) : findings_(std::move(findings)) {}

  [[nodiscard]] SubmodelFiles* clone() const override { return new SubmodelFiles(*this); }
  [[nodiscard]] SBMLUri* resolveUri(const std::string& uri, const std::string& base) const override {
    return new SBMLUri("file:" + path_of(uri, base));
  }
  [[nodiscard]] SBMLDocument* resolve(const std::string& uri, const std::string& base) const override {
    const std::string path = path_of(uri, base);
    findings_->files.insert(path);
    try {
      std::unique_ptr<SBMLDocument> document = read_document(path);
      prepare(*document, nullptr, *findings_);
      return document.release();
    } catch (const Error& error) {
      if (findings_->first_error.empty()) findings_->first_error = error.what();
      return nullptr;
    }
  }

 private:
  static std::string path_of(std::string_view uri, std::string_view base) {
    const auto as_path = [](std::string_view name) -> std::filesystem::path {
      return name.starts_with("file:") ? name.substr(name.find(':') + 1) : name;
    };
    return std::filesystem::absolute(as_path(base).parent_path() / as_path(uri));
  }

  std::shared_ptr<Findings> findings_;
};

}  // namespace

std::set<std::string> flatten(SBMLDocument& document, const std::string& path) {
  const auto* parts = dynamic_cast<const CompModelPlugin*>(document.getModel()->getPlugin("comp"));
  if (parts == nullptr || parts->getNumSubmodels() == 0) return {};
  const auto findings = std::make_shared<Findings>();
  prepare(document, document.getModel(), *findings);
  const SubmodelFiles resolver(findings);
  SBMLResolverRegistry& registry = SBMLResolverRegistry::getInstance();
  while (registry.getNumResolvers() > 0) registry.removeResolver(0);
  registry.addResolver(&resolver);

  ConversionProperties options;
  options.addOption("flatten comp", true);
  document.getErrorLog()->clearLog();
  const bool is_flat = document.convert(options) == LIBSBML_OPERATION_SUCCESS;
  if (!findings->first_error.empty()) throw Error(findings->first_error);
  if (!is_flat) {
    const std::string errors = errors_of(document, path);
    throw Error(errors.empty() ? fmt::format("{}: libSBML cannot flatten its submodels", path) : errors);
  }
  if (findings->converts_time && findings->has_rate_in_submodel) {
    throw Error(
        fmt::format("{}: a <submodel> has a `timeConversionFactor`, which libSBML does not apply to a "
                    "submodel's `rateOf`",
                    path));
  }
  return findings->files;
}

std::string written_id(const Parameter& local) {
  const std::string& id = local.getId();
  return id.ends_with(local_suffix) ? id.substr(0, id.size() - local_suffix.size()) : id;
}

}  // namespace kernelc::sbml
