#pragma once

#include <memory>
#include <set>
#include <string>

#include "import/sbml/reading.hpp"
#include "support/error.hpp"

namespace kernelc::sbml {

/// Says which element cannot be translated, and why.
class Refusal : public Error {
 public:
  enum class Cause {
    invalid,      ///< it breaks a rule of SBML, which libSBML's validators may put better
    unsupported,  ///< it is valid, but has no translation
  };

  Refusal(Cause why, const SBase& element, std::string_view reason);

  Cause cause;
  unsigned line;
};

[[noreturn]] inline void refuse_invalid(const SBase& element, std::string_view reason) {
  throw Refusal(Refusal::Cause::invalid, element, reason);
}
[[noreturn]] inline void refuse(const SBase& element, std::string_view reason) {
  throw Refusal(Refusal::Cause::unsupported, element, reason);
}

/// An SBML file, as one flat model. It is validated in full only to explain a refusal: that takes longer than
/// all else, and published models break many rules that change no number.
class Document {
 public:
  /// Throws `Error` if it is malformed, or needs what we lack.
  explicit Document(std::string path);

  [[nodiscard]] const Model& model() const { return *document_->getModel(); }
  /// Those that its submodels come from.
  [[nodiscard]] const std::set<std::string>& other_files() const { return other_files_; }
  /// As a message, with the file and the line.
  [[nodiscard]] std::string explain(const Refusal& refusal);

 private:
  void check_packages() const;

  std::string path_;
  std::unique_ptr<SBMLDocument> document_;
  std::set<std::string> other_files_;
};

}  // namespace kernelc::sbml
