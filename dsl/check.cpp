#include "dsl/check.hpp"

#include "dsl/check/statements/function_bodies.hpp"
#include "dsl/check/units/kernels.hpp"
#include "dsl/check/units/models.hpp"

namespace kernelc::dsl {
namespace {

/// Owns the parts of the checker, and hands each item of a file to the part that knows it.
class Checker {
 public:
  Checker(Program& program, const Sources& sources, Reporter& report, Solving solving)
      : program_(program), sources_(sources), report_(report), solving_(solving) {}

  void check_file(const ast::File& file) {
    imports_.begin(file);
    for (const ast::Item& item : file.items) {
      const Horizon horizon = imports_.next_horizon();
      make_.inlined_size = 0;
      std::visit([&](const auto& node) { this->check_item(node, horizon); }, item);
    }
  }

 private:
  void check_item(const ast::Import& import, Horizon /*horizon*/) { imports_.add(import); }

  void check_item(const ast::Declaration& constant, Horizon horizon) {
    const auto inside = scopes_.enter({BodyKind::constant, horizon});
    const ast::Name name = constant.binding.name;
    scopes_.declare_constant(name, make_.named(name, declarations_.declared_value(constant)));
  }

  // A generic body is checked in full only when it is called, but some errors show without any call.
  void check_item(const ast::Function& function, Horizon horizon) {
    FunctionItem item{&function, horizon};
    const Reporter::Mark start = report_.mark();
    bodies_.check_instance(item, Exprs(function.parameters.size(), nullptr));
    if (report_.has_errors_since(start)) item.syntax = nullptr;
    functions_.declare(function.name, item);
  }

  void check_item(const ast::Tableau& tableau, Horizon horizon) { tableaux_.declare(tableau, horizon); }

  void check_item(const ast::Model& model, Horizon horizon) {
    program_.units.emplace_back(models_.check_model(model, horizon));
    unit_names_.declare(model.name, horizon, {});
  }

  void check_item(const ast::Kernel& kernel, Horizon horizon) {
    program_.units.emplace_back(kernels_.check_kernel(kernel, horizon));
    unit_names_.declare(kernel.name, horizon, {});
  }

  void check_item(const ast::Broken& broken, Horizon /*horizon*/) {
    if (broken.name) unknown_.excuse(broken.name->text);
  }

  Program& program_;
  const Sources& sources_;
  Reporter& report_;
  Solving solving_;

  // Each part uses only those above it, except that a call leads back to `bodies_`.
  ExprFactory make_{program_};
  Folding folding_{report_};

  Imports imports_{sources_};
  Scopes scopes_{sources_, report_};
  UnknownNames unknown_{sources_, report_, imports_, scopes_};
  Namespace<std::monostate> unit_names_{sources_, report_};

  Functions functions_{sources_,
                       report_,
                       make_,
                       folding_,
                       imports_,
                       unknown_,
                       std::bind_front(&FunctionBodies::check_instance, &bodies_)};
  ComplexOperations complex_{report_, make_, functions_};
  Operations operations_{report_, make_, complex_};
  Draws draws_{report_, make_, folding_, scopes_, functions_, operations_};
  Observations observations_{sources_, report_, make_, scopes_, operations_};
  Tables tables_{report_, make_, folding_, functions_, operations_};
  Builtins builtins_ = Builtins(report_, make_, folding_, scopes_, unknown_, functions_, complex_,
                                operations_, draws_, observations_, tables_);

  Tally tally_;
  Unroller unroller_{report_, make_, folding_, scopes_, functions_};
  Expressions expressions_ = Expressions(sources_, report_, make_, folding_, scopes_, unknown_, functions_,
                                         operations_, draws_, observations_, builtins_, tally_, unroller_);

  Declarations declarations_{report_, make_, folding_, operations_, draws_, expressions_};
  Statements statements_ = Statements(sources_, report_, make_, folding_, scopes_, unknown_, operations_,
                                      draws_, tally_, unroller_, expressions_, declarations_);
  FunctionBodies bodies_ = FunctionBodies(sources_, report_, make_, scopes_, operations_, tally_,
                                          declarations_, statements_, program_.functions);

  TableauReader tableau_reader_{report_, folding_, operations_, expressions_};
  Tableaux tableaux_{sources_, report_, scopes_, tableau_reader_, program_.tableaux};

  Inputs inputs_{report_, make_, scopes_, operations_, draws_, expressions_, declarations_};
  Kernels kernels_{report_, make_, scopes_, draws_, observations_, declarations_, statements_, inputs_};
  Actions actions_{report_, make_, scopes_, operations_, expressions_, statements_};
  Equations equations_{report_, folding_, scopes_, unroller_, expressions_, statements_};
  Reactions reactions_{report_, make_, folding_, scopes_, unroller_, expressions_, declarations_};
  SolveBlock solve_block_ = SolveBlock(report_, make_, imports_, scopes_, unknown_, functions_, operations_,
                                       expressions_, tableaux_, solving_);
  Models models_ = Models(report_, make_, folding_, scopes_, draws_, observations_, declarations_,
                          statements_, inputs_, actions_, equations_, reactions_, solve_block_);
};

}  // namespace

Program check(const Files& library, const Files& files, const Sources& sources, Diagnostics& diagnostics,
              Solving solving) {
  Program program;
  Reporter report(sources, diagnostics);
  Checker checker(program, sources, report, solving);
  try {
    for (const ast::File& file : library) checker.check_file(file);
    for (const ast::File& file : files) checker.check_file(file);
  } catch (const LimitExceeded& limit) {
    const Span span =
        sources[limit.span.file].is_library ? report.users_call().value_or(limit.span) : limit.span;
    diagnostics.report({span, "limit", limit.what, limit.hint});
  }
  return program;
}

}  // namespace kernelc::dsl
