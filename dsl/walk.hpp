#pragma once

#include <functional>
#include <span>

#include "dsl/program.hpp"

/// Walks over a checked program.
namespace kernelc::dsl {

/// Visits a statement and all those inside it.
void each_statement(const Stmt& statement, const std::function<void(const Stmt&)>& visit);
/// The expressions of a statement, without those of the statements inside it.
[[nodiscard]] std::vector<const Expr*> own_values(const Stmt& statement);
/// With those.
[[nodiscard]] std::vector<const Expr*> values_in(std::span<const Stmt> statements);
/// Visits each part of the values once, through the model's `let`s. `visit` says whether to look inside it.
/// A value may be null.
void each_part(std::vector<const Expr*> values, const std::function<bool(const Expr&)>& visit);

}  // namespace kernelc::dsl
