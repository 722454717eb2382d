#include "tests/support/gpu/emulated_runtime.h"

#ifndef _WIN32
#include <sys/mman.h>
#endif

#include <cstdlib>
#include <cstring>
#include <new>

namespace loupe::test {
namespace {

/// Small blocks are garbage at first, and guarded by AddressSanitizer. Large ones take memory only where written.
std::shared_ptr<std::byte> host_block(std::int64_t size_bytes) {
    if (size_bytes >= std::int64_t{256} << 20) {
#ifdef _WIN32
        void* start = std::calloc(size_bytes, 1);
        if (start == nullptr) throw std::bad_alloc();
        return {static_cast<std::byte*>(start), std::free};
#else
        void* start =
            mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) throw std::bad_alloc();
        return {static_cast<std::byte*>(start), [=](std::byte*) { munmap(start, size_bytes); }};
#endif
    }
    static constexpr std::align_val_t alignment{256};
    void* start = std::memset(::operator new(size_bytes, alignment), 0xa5, size_bytes);
    return {static_cast<std::byte*>(start), [=](std::byte*) { ::operator delete(start, alignment); }};
}

}  // namespace

std::shared_ptr<std::byte> EmulatedRuntime::allocate(std::int64_t size_bytes) {
    throw_if_failed();
    {
        const std::lock_guard lock(mutex_);
        if (failing_allocations_ > 0 || size_bytes > total_bytes_ - allocated_bytes_) {
            failing_allocations_ = std::max(failing_allocations_ - 1, 0);
            throw Error(ErrorKind::OutOfMemory,
                        "cuda:0 could not allocate " + std::to_string(size_bytes) + " bytes: out of memory");
        }
        allocated_bytes_ += size_bytes;
    }
    std::shared_ptr<std::byte> block = host_block(size_bytes);
    auto* address = reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(block.get()) + device_shift);
    return {address, [self = shared_from_this(), block, size_bytes](std::byte*) mutable {
                block = nullptr;
                const std::lock_guard lock(self->mutex_);
                self->allocated_bytes_ -= size_bytes;
            }};
}

std::shared_ptr<std::byte> EmulatedRuntime::allocate_pinned(std::int64_t size_bytes) {
    throw_if_failed();
    std::shared_ptr<std::byte> block = host_block(size_bytes);
    const std::lock_guard lock(mutex_);
    pinned_sizes_bytes_[block.get()] = size_bytes;
    return {block.get(), [self = shared_from_this(), block](std::byte* start) mutable {
                const std::lock_guard freeing(self->mutex_);
                self->pinned_sizes_bytes_.erase(start);
                block = nullptr;
            }};
}

std::int64_t EmulatedRuntime::free_bytes() {
    throw_if_failed();
    const std::lock_guard lock(mutex_);
    return total_bytes_ - allocated_bytes_;
}

void EmulatedRuntime::throw_if_failed() {
    std::unique_lock lock(mutex_);
    if (!failure_) return;
    // A GPU that reports a failure has stopped all its streams.
    changed_.wait(lock, [this] { return running_operations_ == 0; });
    throw Error(ErrorKind::Device, "cuda:0 could not finish its work: " + *failure_);
}

void EmulatedRuntime::admit() {
    throw_if_failed();
    const std::lock_guard lock(mutex_);
    if (operations_until_refusal_-- == 0) {
        throw Error(ErrorKind::Device, "cuda:0 could not start its work: too many resources requested for launch");
    }
}

void EmulatedRuntime::require_pinned(const std::byte* start, std::int64_t size_bytes) {
    const std::lock_guard lock(mutex_);
    auto block = pinned_sizes_bytes_.upper_bound(start);
    if (block != pinned_sizes_bytes_.begin()) {
        --block;
        if (start - block->first + size_bytes <= block->second) return;
    }
    throw Error(ErrorKind::Internal, "an asynchronous copy was given memory that is not pinned");
}

void EmulatedRuntime::execute(const EmulatedGpu::Record& record, const std::function<void()>& operation) {
    std::unique_lock lock(mutex_);
    if (const auto is_free = [&] { return held_ != record.operation || record.is_urgent; }; !is_free()) {
        ++held_streams_;
        changed_.notify_all();
        changed_.wait(lock, is_free);
        --held_streams_;
    }
    if (operations_until_failure_-- == 0) failure_ = "unspecified launch failure (cudaErrorLaunchFailure)";
    if (failure_) return;
    ++running_operations_;
    lock.unlock();
    std::optional<std::string> fault;
    try {
        operation();
    } catch (const Error& error) {
        fault = error.what();
    }
    lock.lock();
    if (fault) failure_ = fault;
    history_.push_back(record);
    --running_operations_;
    changed_.notify_all();
}

}  // namespace loupe::test
