// How a model finds its variants.

#include <map>
#include <mutex>

#include "runtime/device_loader.hpp"
#include "runtime/model.hpp"
#include "runtime/rerun_loader.hpp"

namespace kernelc {

/// What a model shares with its copies and its variants.
struct Model::Family {
  std::mutex mutex;
  std::map<Variant, Model> members;  ///< these have no family, so that it can end
  int gpu_turn = 0;
};

Model Model::first_of_family(const LoadOptions& options, const std::function<Model()>& make) {
  Model model = timed(options, make);
  auto family = std::make_shared<Family>();
  family->members.emplace(model.variant(), model);
  model.family_ = std::move(family);
  return model;
}

void Model::set_gpu_turn(int turn) { device_->gpu_turn = reruns_->gpu_turn = turn; }

void Model::take_gpu_in_turn(int turn) {
  if (!family_) return set_gpu_turn(turn);
  const std::lock_guard lock(family_->mutex);
  family_->gpu_turn = turn;
  for (auto& [variant, member] : family_->members) member.set_gpu_turn(turn);
}

// The lock is not held while compiling: a thread that waited for it could not be interrupted.
Model Model::with(const Variant& variant, const Interruption& interruption) const {
  require_possible(variant, description());
  LoadOptions options = options_;
  options.variant = normalised(variant, keepable_names(description()));
  options.interruption = interruption;
  if (options.variant == options_.variant) return *this;
  if (!family_) throw Error("this model came as code alone, so it has no variants");

  std::unique_lock lock(family_->mutex);
  if (const auto known = family_->members.find(options.variant); known != family_->members.end()) {
    Model model = known->second;
    model.family_ = family_;
    model.cache_use_ = is_built_ ? CacheUse::none : CacheUse::hit;
    model.compile_seconds_ = 0;
    return model;
  }
  lock.unlock();
  Model made = timed(options, [&] { return load_variant_(options); });
  lock.lock();
  made.set_gpu_turn(family_->gpu_turn);
  Model model = family_->members.try_emplace(options.variant, std::move(made)).first->second;
  model.family_ = family_;
  return model;
}

}  // namespace kernelc
