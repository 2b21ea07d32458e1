#include "import/sbml/reading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libxml/parser.h>
#include <sbml/xml/XMLInputStream.h>

#include <filesystem>
#include <regex>
#include <set>

#include "support/error.hpp"

namespace kernelc::sbml {
namespace {

constexpr std::uintmax_t most_bytes = std::uintmax_t{256} << 20;

/// Whether it is about the way that the file is saved, about units, or about what is meant for people and
/// tools.
bool changes_no_number(const SBMLError& error) {
  static const std::set<unsigned> harmless = {
      MissingXMLDecl, MissingXMLEncoding, NotUTF8, IncorrectOrderInModel, EmptyListElement,
      EmptyListInReaction, EmptyListInKineticLaw, EmptyListOfUnits, InvalidUnitIdSyntax, InvalidUnitKind,
      CelsiusNoLongerValid, NotesNotInXHTMLNamespace, NotesContainsXMLDecl, NotesContainsDOCTYPE,
      InvalidNotesContent, OnlyOneNotesElementAllowed, MissingAnnotationNamespace,
      DuplicateAnnotationNamespaces, SBMLNamespaceInAnnotation, MultipleAnnotations,
      ConstraintNotInXHTMLNamespace, InvalidConstraintContent, InvalidMetaidSyntax, InvalidSBOTermSyntax,
      DuplicateMetaId,
      // The ids that reach the source are checked on their way.
      InvalidIdSyntax};
  static const std::set<std::string> drawings = {"layout", "render", "groups"};
  // Only its words tell one breach of the schema from another.
  static const std::regex harmless_breach(
      R"(Attribute '(\w*[uU]nits|\w+:\w+)'|'Celsius'|<notes> must come before)");
  return error.getSeverity() < LIBSBML_SEV_ERROR || harmless.contains(error.getErrorId()) ||
         drawings.contains(error.getPackage()) ||
         (error.getErrorId() == NotSchemaConformant &&
          std::regex_search(error.getMessage(), harmless_breach));
}

/// libSBML states the rule and its place in the specification before it says what has broken it.
std::string details_first(const std::string& message) {
  const std::size_t rule_end = message.find('\n', message.find("\nReference:") + 1);
  if (message.find("\nReference:") == std::string::npos || rule_end == std::string::npos)
    return on_one_line(message);
  return on_one_line(message.substr(rule_end) + " " + message.substr(0, rule_end));
}

/// libSBML reads `1,5` as 1, and takes a `<degree>` that comes last for the operand.
void check_mathml(const std::string& path) {
  static const std::regex whole(R"([-+]?\d+(\.0*)?)");
  static const std::regex real(R"([-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|INF|NaN))", std::regex::icase);
  constexpr std::size_t longest_number = 1000;
  XMLErrorLog ignored;
  XMLInputStream stream(path.c_str(), true, "", &ignored);
  std::string previous;
  while (stream.isGood() && !stream.peek().isEOF()) {
    const XMLToken tag = stream.next();
    if (!tag.isStart()) continue;
    const auto fail = [&](std::string_view reason) { throw Error(located(path, tag.getLine(), reason)); };
    const std::string& name = tag.getName();
    if (name == "annotation" || name == "notes") stream.skipPastEnd(tag);
    if ((name == "degree" && previous != "root") || (name == "logbase" && previous != "log"))
      fail(fmt::format("<{}> must follow its operator", name));
    previous = name;
    if (name != "cn") continue;
    const std::string type = tag.getAttrValue("type");
    const auto read_number = [&](const std::regex& form) {
      const std::string text = on_one_line(stream.peek().isText() ? stream.next().getCharacters() : "");
      if (text.size() > longest_number || !std::regex_match(text, form))
        fail(fmt::format("`{:.40}` is not a number that this <cn> can hold", text));
    };
    read_number(type == "integer" || type == "rational" ? whole : real);
    if (stream.peek().getName() != "sep") continue;
    if (type != "e-notation" && type != "rational")
      fail("a <cn> with <sep/> needs the type `e-notation` or `rational`");
    stream.skipPastEnd(stream.next());
    read_number(whole);
  }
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

std::string located(const std::string& path, unsigned line, std::string_view message) {
  return line > 0 ? fmt::format("{}:{}: {}", path, line, message) : fmt::format("{}: {}", path, message);
}

std::string errors_of(const SBMLDocument& document, const std::string& path) {
  constexpr std::size_t most_shown = 10;
  std::vector<std::string> messages;
  for (unsigned i = 0; i < document.getNumErrors() && messages.size() < most_shown; ++i) {
    const SBMLError& error = *document.getError(i);
    if (!changes_no_number(error))
      messages.push_back(located(path, error.getLine(), details_first(error.getMessage())));
  }
  return fmt::to_string(fmt::join(messages, "\n"));
}

std::vector<const ASTNode*> nodes_of(const ASTNode* root) {
  std::vector<const ASTNode*> nodes;
  if (root != nullptr) nodes.push_back(root);
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    for (unsigned i = 0; i < nodes[next]->getNumChildren(); ++i) nodes.push_back(nodes[next]->getChild(i));
  }
  return nodes;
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
  if (document->getModel() == nullptr) throw Error(fmt::format("{}: there is no <model> in it", path));
  check_mathml(path);
  document->setLocationURI("file:" + std::filesystem::absolute(path).string());
  for (const auto category :
       {LIBSBML_CAT_UNITS_CONSISTENCY, LIBSBML_CAT_SBO_CONSISTENCY, LIBSBML_CAT_MODELING_PRACTICE})
    document->setConsistencyChecks(category, false);
  return document;
}

}  // namespace kernelc::sbml
