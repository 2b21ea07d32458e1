#include "dsl/check/units/reactions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernelc::dsl {
namespace {

std::optional<double> constant_value(const Expr& scalar) {
  return scalar.constant() != nullptr ? std::optional(scalar.constant()->elements[0].to_f64()) : std::nullopt;
}

/// Nothing if a coefficient is not constant.
std::optional<Reactions::Stoichiometry> stoichiometry_of(const Reactions::Flux& flux, double sign) {
  Reactions::Stoichiometry counts;
  for (const Reactions::Share& share : flux.shares) {
    const std::optional<double> count = constant_value(*share.coefficient);
    if (!count || std::isnan(*count)) return std::nullopt;
    counts.emplace_back(share.species, share.volume, sign * *count);
  }
  std::ranges::sort(counts);
  return counts;
}

}  // namespace

void Reactions::gather(const ast::Stmt& statement, Network& network) {
  if (!holds_statement<ast::Reaction>(statement)) return;
  const Reporter::Mark start = report_.mark();
  if (const auto* loop = std::get_if<ast::For>(&statement.node)) {
    gather_loop(*loop, network);
  } else if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
    gather_branch(*branch, statement.span, network);
  } else {
    add_reaction(std::get<ast::Reaction>(statement.node), network);
  }
  network.is_complete &= !report_.has_failed_since(start);
}

// The equations stand outside the block, so its `let`s become like those of the model's top level.
void Reactions::gather(const ast::Block& block, Network& network) {
  const Scopes::Nested scope(scopes_);
  for (const ast::Stmt& statement : block) {
    if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
      const auto lazily = folding_.lazily();
      const ast::Name name = declaration->binding.name;
      scopes_.declare(name, make_.named(name, declarations_.declared_value(*declaration)));
    }
    gather(statement, network);
  }
}

void Reactions::gather_loop(const ast::For& loop, Network& network) {
  const std::optional<Bounds> bounds = expressions_.check_bounds(loop.range);
  // `Equations` has reported any other.
  if (!bounds || bounds->first->constant() == nullptr || bounds->end->constant() == nullptr)
    return report_.fail_silently();
  unroller_.iterate(loop.variable, bounds, true, nullptr, [&] { gather(loop.body, network); });
}

void Reactions::gather_branch(const ast::If& branch, Span span, Network& network) {
  const Expr* condition = expressions_.check_condition(branch.condition);
  if (condition == nullptr) return;
  if (condition->constant() != nullptr)
    return gather(condition->constant_int() != 0 ? branch.then_block : branch.else_block, network);
  report_.error(span, "misplaced", "an `if` around a reaction needs a constant condition",
                "put the condition in the rate, as in `reaction A -> B: if c then k * A else 0`");
}

const Expr* Reactions::apply(Operation operation, Span span, Exprs operands) {
  return make_.apply(span, operation, Kind::real, std::move(operands));
}

std::optional<std::size_t> Reactions::find_species(const ast::Expr& syntax, Network& network) {
  const auto* index = std::get_if<ast::Index>(&syntax.node);
  const auto* name = std::get_if<ast::Name>(&(index != nullptr ? *index->array : syntax).node);
  if (name == nullptr) {
    report_.error(syntax.span, "type", "a side of a reaction is a sum of states",
                  "write `A`, `2 * A` or `2 * A / volume`, and leave a side empty for none");
    return std::nullopt;
  }
  if (expressions_.check_name(*name) == nullptr) return std::nullopt;
  const Local* local = scopes_.find_local(name->text);
  if (local == nullptr || local->derivative == nullptr) {
    report_.error(name->span, "not-assignable", fmt::format("`{}` is not a state", name->text),
                  "a species that reactions do not change stands only in the rate");
    return std::nullopt;
  }
  Species species{.derivative = local->derivative, .span = syntax.span};
  const Type& type = species.derivative->type;
  if (index != nullptr) {
    auto subscripts = expressions_.check_subscripts(type, index->subscripts);
    if (!subscripts) return std::nullopt;
    species.subscripts = std::move(*subscripts);
  }
  if (!(index != nullptr ? selected_shape(species.subscripts) : type.shape).empty()) {
    report_.error(syntax.span, "shape", "a species is one element of a state",
                  fmt::format("put the reaction in a `for`, and write `{}[i]`", name->text));
    return std::nullopt;
  }
  for (const Subscript& subscript : species.subscripts) {
    if (!folding_.require_constant(subscript.start, syntax.span, "the index of a species"))
      return std::nullopt;
  }
  species.element = index != nullptr ? selected_positions(type.shape, species.subscripts)->front() : 0;
  const auto [number, is_new] =
      network.numbers.try_emplace({species.derivative, species.element}, network.species.size());
  if (is_new) network.species.push_back(std::move(species));
  return number->second;
}

// Constant coefficients of one species are added up, so that a catalyst has no term at all.
void Reactions::add_share(const ast::Participant& participant, bool is_reactant, Network& network,
                          std::vector<Share>& shares) {
  const Span span = participant.species->span;
  const std::optional<std::size_t> species = find_species(*participant.species, network);
  const Expr* coefficient = participant.coefficient != nullptr
                                ? expressions_.check_real(participant.coefficient, "a coefficient")
                                : make_.promote(make_.integer(span, 1), Kind::real);
  const Expr* volume = expressions_.check_real(participant.volume, "a volume");
  if (!species || coefficient == nullptr) return;
  if (is_reactant) coefficient = apply(Operation::negate, span, {coefficient});
  const auto like = std::ranges::find_if(shares, [&](const Share& share) {
    return share.species == species && share.volume == volume && share.coefficient->constant() != nullptr;
  });
  if (like == shares.end() || coefficient->constant() == nullptr)
    return shares.push_back({*species, coefficient, volume});
  like->coefficient = apply(Operation::add, span, {like->coefficient, coefficient});
}

void Reactions::add_reaction(const ast::Reaction& reaction, Network& network) {
  std::vector<Share> shares;
  for (const ast::Participant& reactant : reaction.reactants) add_share(reactant, true, network, shares);
  for (const ast::Participant& product : reaction.products) add_share(product, false, network, shares);
  const Expr* rate = expressions_.check_real(reaction.rate, "a rate");
  if (rate == nullptr) return;

  // `flux / cell` says of all the species what `A / cell` says of one.
  const auto* quotient = std::get_if<Apply>(&rate->node);
  if (quotient != nullptr && quotient->operation == Operation::divide &&
      std::holds_alternative<Reference>(quotient->operands[1]->node) &&
      std::ranges::all_of(shares, [](const Share& share) { return share.volume == nullptr; })) {
    rate = quotient->operands[0];
    for (Share& share : shares) share.volume = quotient->operands[1];
  }
  std::erase_if(shares, [](const Share& share) { return constant_value(*share.coefficient) == 0; });
  add_flux({std::move(shares), rate, reaction.rate->span}, network);
}

void Reactions::add_flux(Flux flux, Network& network) {
  for (const Operation operation : {Operation::subtract, Operation::add}) {
    const std::optional<Stoichiometry> counts = stoichiometry_of(flux, operation == Operation::add ? 1 : -1);
    // A flux of one species would spare no term.
    if (!counts || counts->size() < 2) break;
    if (const auto like = network.flux_numbers.find(*counts); like != network.flux_numbers.end()) {
      const Expr*& net_rate = network.fluxes[like->second].rate;
      net_rate = apply(operation, flux.span, {net_rate, flux.rate});
      return;
    }
    if (operation == Operation::add) network.flux_numbers.emplace(*counts, network.fluxes.size());
  }
  network.fluxes.push_back(std::move(flux));
}

std::vector<std::vector<Reactions::Change>> Reactions::changes_by_species(const Network& network) {
  std::vector<std::vector<Change>> changes(network.species.size());
  for (const auto& [shares, formula, span] : network.fluxes) {
    const Expr* rate =
        std::holds_alternative<Reference>(formula->node) ? formula : make_.named({"", span}, formula);
    for (const Share& share : shares) {
      const bool is_loss = constant_value(*share.coefficient).value_or(0) < 0;
      const Expr* size = is_loss ? apply(Operation::negate, span, {share.coefficient}) : share.coefficient;
      const Expr* flux = constant_value(*size) == 1 ? rate : apply(Operation::multiply, span, {size, rate});
      changes[share.species].push_back({flux, share.volume, is_loss});
    }
  }
  return changes;
}

// A volume that all the changes share divides their sum, once.
const Expr* Reactions::net_change(const std::vector<Change>& changes, Span span) {
  if (changes.empty()) return make_.promote(make_.integer(span, 0), Kind::real);
  const Expr* volume = changes.front().volume;
  if (!std::ranges::all_of(changes, [&](const Change& change) { return change.volume == volume; }))
    volume = nullptr;
  const Expr* sum = nullptr;
  for (const Change& change : changes) {
    const Expr* term =
        change.volume == volume ? change.flux : apply(Operation::divide, span, {change.flux, change.volume});
    if (sum != nullptr) {
      sum = apply(change.is_loss ? Operation::subtract : Operation::add, span, {sum, term});
    } else {
      sum = change.is_loss ? apply(Operation::negate, span, {term}) : term;
    }
  }
  return volume != nullptr ? apply(Operation::divide, span, {sum, volume}) : sum;
}

void Reactions::give_equations(const Network& network, Block& equations, Equations::Claims& claims) {
  claims.complete &= network.is_complete;
  for (const Equations::Claim& claim : claims.all) {
    const auto number = network.numbers.find({claim.derivative, claim.element});
    if (number == network.numbers.end()) continue;
    report_.error(claim.span, "duplicate-equation",
                  fmt::format("`{}` gets its equation from its reactions",
                              element_name(*claim.derivative, claim.element)),
                  "write this term as one more, with an empty side: `reaction -> A: rate`",
                  Note{network.species[number->second].span, "the first is"});
    claims.complete = false;
    return;
  }
  const std::vector<std::vector<Change>> changes = changes_by_species(network);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Species& species = network.species[i];
    const Expr* slope = net_change(changes[i], species.span);
    equations.push_back({Assign{species.derivative, species.subscripts, slope, species.span}});
    claims.all.push_back({species.derivative, species.element, species.span});
  }
}

}  // namespace kernelc::dsl
