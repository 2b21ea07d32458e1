#include "import/sbml/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libxml/parser.h>
#include <sbml/conversion/ConversionProperties.h>
#include <sbml/extension/SBasePlugin.h>
#include <sbml/packages/comp/util/SBMLResolver.h>
#include <sbml/packages/comp/util/SBMLResolverRegistry.h>
#include <sbml/packages/comp/util/SBMLUri.h>

#include <algorithm>
#include <filesystem>

namespace kernelc::sbml {
namespace {

constexpr std::uintmax_t most_bytes = std::uintmax_t{256} << 20;

/// Whether it is about the way that the file is saved, or about text that is meant for people.
bool changes_no_number(const SBMLError& error) {
  static const std::set<unsigned> harmless = {MissingXMLDecl,
                                              MissingXMLEncoding,
                                              NotUTF8,
                                              NotesNotInXHTMLNamespace,
                                              NotesContainsXMLDecl,
                                              NotesContainsDOCTYPE,
                                              InvalidNotesContent,
                                              OnlyOneNotesElementAllowed,
                                              MissingAnnotationNamespace,
                                              DuplicateAnnotationNamespaces,
                                              SBMLNamespaceInAnnotation,
                                              MultipleAnnotations,
                                              ConstraintNotInXHTMLNamespace,
                                              InvalidConstraintContent,
                                              InvalidMetaidSyntax,
                                              InvalidSBOTermSyntax,
                                              DuplicateMetaId};
  static const std::set<std::string> drawings = {"layout", "render", "groups"};
  return error.getSeverity() < LIBSBML_SEV_ERROR || harmless.contains(error.getErrorId()) ||
         drawings.contains(error.getPackage());
}

std::string located(const std::string& path, unsigned line, std::string_view message) {
  return line > 0 ? fmt::format("{}:{}: {}", path, line, message) : fmt::format("{}: {}", path, message);
}

/// Empty if there are none.
std::string errors_of(const SBMLDocument& document, const std::string& path) {
  constexpr std::size_t most_shown = 10;
  std::vector<std::string> messages;
  for (unsigned i = 0; i < document.getNumErrors() && messages.size() < most_shown; ++i) {
    const SBMLError& error = *document.getError(i);
    if (!changes_no_number(error))
      messages.push_back(located(path, error.getLine(), on_one_line(error.getMessage())));
  }
  return fmt::to_string(fmt::join(messages, "\n"));
}

std::unique_ptr<SBMLDocument> read_document(const std::string& path) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) throw Error(fmt::format("cannot read `{}`: {}", path, failure.message()));
  if (size > most_bytes) throw Error(fmt::format("`{}` is larger than {} MiB", path, most_bytes >> 20));
  xmlSetExternalEntityLoader(
      [](const char*, const char*, xmlParserCtxt*) -> xmlParserInput* { return nullptr; });
  std::unique_ptr<SBMLDocument> document(readSBMLFromFile(path.c_str()));
  if (const std::string errors = errors_of(*document, path); !errors.empty()) throw Error(errors);
  document->setLocationURI("file:" + std::filesystem::absolute(path).string());
  if (document->getModel() == nullptr) throw Error(fmt::format("{}: there is no <model> in it", path));
  for (const auto category :
       {LIBSBML_CAT_UNITS_CONSISTENCY, LIBSBML_CAT_SBO_CONSISTENCY, LIBSBML_CAT_MODELING_PRACTICE})
    document->setConsistencyChecks(category, false);
  return document;
}

/// Reads the files of submodels as strictly as the first, and lists them. Each is named by a path from the
/// file that uses it, so nothing is fetched.
class SubmodelFiles : public SBMLResolver {
 public:
  struct Log {
    std::set<std::string> files;
    std::string first_error;
  };

  explicit SubmodelFiles(std::shared_ptr<Log> log) : log_(std::move(log)) {}

  [[nodiscard]] SubmodelFiles* clone() const override { return new SubmodelFiles(*this); }
  [[nodiscard]] SBMLUri* resolveUri(const std::string& uri, const std::string& base) const override {
    return new SBMLUri("file:" + path_of(uri, base));
  }
  [[nodiscard]] SBMLDocument* resolve(const std::string& uri, const std::string& base) const override {
    const std::string path = path_of(uri, base);
    log_->files.insert(path);
    try {
      return read_document(path).release();
    } catch (const Error& error) {
      if (log_->first_error.empty()) log_->first_error = error.what();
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

  std::shared_ptr<Log> log_;
};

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

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char byte : text) {
    const bool is_blank = static_cast<unsigned char>(byte) <= ' ' || byte == '\x7F';
    if (!is_blank || (!line.empty() && line.back() != ' ')) line += is_blank ? ' ' : byte;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

Refusal::Refusal(Cause why, const SBase& element, std::string_view reason)
    : Error(fmt::format("{} {}", description_of(element), reason)), cause(why), line(element.getLine()) {}

Document::Document(std::string path) : path_(std::move(path)), document_(read_document(path_)) {
  if (document_->getLevel() < 2)
    throw Error(fmt::format("{}: this is SBML Level 1; convert it to Level 2 or 3", path_));
  check_packages();
  if (document_->isPackageEnabled("comp")) flatten();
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

void Document::flatten() {
  const auto log = std::make_shared<SubmodelFiles::Log>();
  const SubmodelFiles resolver(log);
  SBMLResolverRegistry& registry = SBMLResolverRegistry::getInstance();
  while (registry.getNumResolvers() > 0) registry.removeResolver(0);
  registry.addResolver(&resolver);

  ConversionProperties options;
  options.addOption("flatten comp", true);
  document_->getErrorLog()->clearLog();
  const bool is_flat = document_->convert(options) == LIBSBML_OPERATION_SUCCESS;
  if (!log->first_error.empty()) throw Error(log->first_error);
  if (!is_flat) {
    const std::string errors = errors_of(*document_, path_);
    throw Error(errors.empty() ? fmt::format("{}: libSBML cannot flatten its submodels", path_) : errors);
  }
  other_files_ = log->files;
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
