union Worker {
  PersistentWorker persistent;
  RoundWorker rounds;
};

static_assert(alignof(Worker) <= kernelc::abi::worker_alignment);

bool advance(const Launch* launch, void* memory, Count budget, Tally* tally) {
  auto* worker = static_cast<Worker*>(memory);
  if (launch->mode == persistent_mode) return worker->persistent.advance(*launch, budget, *tally);
  return worker->rounds.advance(*launch, reinterpret_cast<Carried*>(worker + 1), budget, *tally);
}
