// usage: gpu_share_reader GPU_UUID HANDLE OFFSET_BYTES ROWS COLUMNS
// The window's side of share_test.py: it maps another process's matrix of uint32, and prints its transpose.

#include <cstdio>
#include <string>

#include "core/tensor/tensor.h"
#include "gpu/shared_memory.h"

namespace {

std::string bytes_from_hex(const std::string& hex) {
    std::string bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2)
        bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
    return bytes;
}

}  // namespace

int main(int argc, char** argv) {
    using namespace loupe;
    try {
        if (argc != 6) throw_invalid("it takes five arguments");
        const gpu::SharedMemory memory = gpu::open_shared_memory(bytes_from_hex(argv[1]), bytes_from_hex(argv[2]));
        const ConstTensorView matrix(memory.data.get() + std::stoll(argv[3]),
                                     Shape{std::stoll(argv[4]), std::stoll(argv[5])}, DType::UInt32, memory.device);
        for (const std::uint32_t value : matrix.transposed().to_vector<std::uint32_t>()) std::printf("%u\n", value);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gpu_share_reader: %s\n", error.what());
        return 1;
    }
}
