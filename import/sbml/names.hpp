#pragma once

#include <map>

#include "import/sbml/formula.hpp"
#include "import/sbml/quantities.hpp"

namespace kernelc::sbml {

/// The names in the source. An id is its own name wherever the language lets it be.
class Names {
 public:
  Names(const Model& model, const Quantities& quantities);

  [[nodiscard]] std::string of(const Quantity& quantity) const;
  [[nodiscard]] std::string of_local(const std::string& reaction, const std::string& parameter);
  /// A name that nothing has yet: `wish`, or that with more `_`.
  [[nodiscard]] std::string fresh(std::string wish);
  /// `pi`, `inf` or `nan`; or where the model hides that, a constant of the file.
  [[nodiscard]] Formula constant(const std::string& name);
  /// Any double.
  [[nodiscard]] Formula number(double value);

  /// One for each name that is not what a user would expect.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// The constants that the file must declare, by the names that are hidden.
  [[nodiscard]] const std::map<std::string, std::string>& stand_ins() const { return stand_ins_; }

 private:
  std::set<std::string> taken_;
  std::map<std::string, std::string> changed_;
  std::map<std::string, std::string> stand_ins_;
  std::vector<std::string> warnings_;
};

[[nodiscard]] inline std::string amount_of(const Quantity& species) { return species.id + ".amount"; }
[[nodiscard]] inline std::string concentration_of(const Quantity& species) {
  return species.id + ".concentration";
}

}  // namespace kernelc::sbml
