#include "tests/support/test_files.h"

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <algorithm>
#include <atomic>
#include <fstream>
#include <random>
#include <set>
#include <sstream>
#include <system_error>
#include <utility>

#include "core/io/platform_files.h"

namespace loupe::test {
namespace {

std::string little_endian(std::size_t number, int size_bytes) {
    std::string bytes;
    for (int i = 0; i < size_bytes; ++i) bytes += static_cast<char>(number >> (8 * i));
    return bytes;
}

#ifdef _WIN32
/// Windows has no such limit, so the hook refuses each write that could pass it.
std::uint64_t exchange_size_limit(std::uint64_t size_bytes) {
    static std::atomic<std::uint64_t> limit_bytes = UINT64_MAX;
    void (*const refuse)(platform::FileCall&) = [](platform::FileCall& call) {
        if (call.kind == platform::FileCall::Kind::Write &&
            call.file->status().size_bytes + call.size_bytes > limit_bytes)
            throw std::system_error(std::make_error_code(std::errc::file_too_large));
    };
    platform::set_file_hook(size_bytes == UINT64_MAX ? nullptr : refuse);
    return limit_bytes.exchange(size_bytes);
}
#else
std::uint64_t exchange_size_limit(std::uint64_t size_bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const std::uint64_t earlier_bytes = std::exchange(limit.rlim_cur, size_bytes);
    setrlimit(RLIMIT_FSIZE, &limit);
    return earlier_bytes;
}
#endif

}  // namespace

ScratchFolder::ScratchFolder() {
    std::random_device random;
    do {
        path_ = std::filesystem::temp_directory_path() / ("loupe-test-" + std::to_string(random()));
    } while (!std::filesystem::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(std::string_view name, std::string_view bytes) const {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path_ / name, std::ios::binary);
    file << bytes << std::flush;
    return path_ / name;
}

std::string ScratchFolder::read(std::string_view name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return bytes.str();
}

std::string ScratchFolder::listing() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) names.insert(entry.path().filename().string());
    std::string text;
    for (const std::string& name : names) text += (text.empty() ? "" : " ") + name;
    return text;
}

FileSizeLimit::FileSizeLimit(std::uint64_t size_bytes) : earlier_bytes_(exchange_size_limit(size_bytes)) {}

FileSizeLimit::~FileSizeLimit() {
    exchange_size_limit(earlier_bytes_);
}

Tensor noise_tensor(const Shape& shape, DType dtype, std::uint64_t seed) {
    Tensor tensor = Tensor::uninitialized(shape, dtype);
    std::byte* const data = tensor.view().data();
    const std::int64_t size_bytes = tensor.view().byte_size();
    std::mt19937_64 random(seed);
    for (std::int64_t at = 0; at < size_bytes; at += 8) {
        const std::uint64_t bits = random();
        std::memcpy(data + at, &bits, static_cast<std::size_t>(std::min<std::int64_t>(8, size_bytes - at)));
    }
    return tensor;
}

std::string bytes_of(const ConstTensorView& values, bool swapped) {
    std::string bytes(static_cast<std::size_t>(values.byte_size()), '\0');
    values.copy_to(TensorView(bytes.data(), values.shape(), values.dtype()));
    const std::int64_t word_bytes = values.dtype().component().item_bytes();
    for (auto word = bytes.begin(); swapped && word != bytes.end(); word += word_bytes)
        std::reverse(word, word + word_bytes);
    return bytes;
}

std::string npy_bytes(std::string_view header, std::string_view data, int version) {
    return "\x93NUMPY" + little_endian(static_cast<std::size_t>(version), 2) +
           little_endian(header.size(), version == 1 ? 2 : 4) + std::string(header) + std::string(data);
}

std::string safetensors_bytes(std::string header, std::string_view data) {
    std::ranges::replace(header, '\'', '"');
    return little_endian(header.size(), 8) + header + std::string(data);
}

}  // namespace loupe::test
