#pragma once

#include <map>

#include "dsl/check/statements/declarations.hpp"
#include "dsl/check/units/equations.hpp"

namespace kernelc::dsl {

/// Turns a model's `reaction` lines into an equation for each element of the states that they name. Loops
/// around them are unrolled, so an equation is a plain sum of gains and losses.
class Reactions {
 public:
  /// One element of a state.
  struct Species {
    const Variable* derivative;
    std::vector<Subscript> subscripts;
    std::int64_t element;
    Span span;  ///< where a reaction first names it
  };
  /// A reaction changes a species by `coefficient * rate / volume`. The volume may be null.
  struct Share {
    std::size_t species;
    const Expr* coefficient;
    const Expr* volume;
  };
  /// Reactions that make the same changes, or the opposite ones, are one flux with their net rate. That
  /// halves the sums of a reversible network, and all its species see the same rounding.
  struct Flux {
    std::vector<Share> shares;
    const Expr* rate;
    Span span;  ///< of the first rate, as it is written
  };
  /// Constant shares, in the order of their species.
  using Stoichiometry = std::vector<std::tuple<std::size_t, const Expr*, double>>;
  struct Network {
    std::vector<Species> species;
    std::map<std::pair<const Variable*, std::int64_t>, std::size_t> numbers;  ///< by derivative and element
    std::vector<Flux> fluxes;
    std::map<Stoichiometry, std::size_t> flux_numbers;
    bool is_complete = true;  ///< no error hides a species
  };

  Reactions(Reporter& report, ExprFactory& make, Folding& folding, Scopes& scopes, Unroller& unroller,
            Expressions& expressions, Declarations& declarations)
      : report_(report),
        make_(make),
        folding_(folding),
        scopes_(scopes),
        unroller_(unroller),
        expressions_(expressions),
        declarations_(declarations) {}

  /// Adds the reactions in a statement of the model's top level.
  void gather(const ast::Stmt& statement, Network& network);
  void give_equations(const Network& network, Block& equations, Equations::Claims& claims);

 private:
  /// `flux / volume`, where the volume may be null.
  struct Change {
    const Expr* flux;
    const Expr* volume;
    bool is_loss;
  };

  void gather(const ast::Block& block, Network& network);
  void gather_loop(const ast::For& loop, Network& network);
  void gather_branch(const ast::If& branch, Span span, Network& network);
  void add_reaction(const ast::Reaction& reaction, Network& network);
  void add_share(const ast::Participant& participant, bool is_reactant, Network& network,
                 std::vector<Share>& shares);
  std::optional<std::size_t> find_species(const ast::Expr& syntax, Network& network);
  void add_flux(Flux flux, Network& network);
  std::vector<std::vector<Change>> changes_by_species(const Network& network);
  const Expr* net_change(const std::vector<Change>& changes, Span span);
  const Expr* apply(Operation operation, Span span, Exprs operands);

  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Scopes& scopes_;
  Unroller& unroller_;
  Expressions& expressions_;
  Declarations& declarations_;
};

}  // namespace kernelc::dsl
