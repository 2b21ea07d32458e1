// The last node of a graph's WHILE body, run on one thread. The driver supplies this function when it loads
// the module.
extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);

extern "C" __global__ void kernelc_loop_condition(unsigned long long handle, const unsigned* go_on) {
  cudaGraphSetConditional(handle, *go_on);
}
