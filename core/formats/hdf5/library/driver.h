#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/formats/hdf5/helper/host.h"
#include "core/formats/hdf5/library/calls.h"

namespace loupe::hdf5 {

/// The bytes of one file, as the library sees them through a file driver of our own. So the library never opens a
/// path, takes no lock, and cannot mistake one file for another. Every call needs a Turn.
class Driver {
public:
    /// For the file of the call that `host` is making.
    explicit Driver(Host& host);

    /// The driver must outlive the result.
    Id open_file();

    bool writes() const { return opened_.opening.mode != Opening::Mode::Read; }

    /// Reading counts as work until a call has read the file several times over.
    void start_call();

    /// Runs `action`, which must not throw. Meanwhile a read of raw data transfers nothing; returns where it was.
    std::optional<platform::Extent> trace_raw_read(const std::function<void()>& action);

    /// The library does not survive a failure to write its metadata: the file can then never be closed. So it is told
    /// that all went well, and this throws instead.
    void throw_if_write_failed() const;

    // What the library calls.
    std::int64_t size_bytes() const { return size_bytes_; }
    void read(bool is_raw, std::int64_t offset_bytes, std::span<std::byte> bytes);
    void write(bool is_raw, std::int64_t offset_bytes, std::span<const std::byte> bytes);
    void extend(std::int64_t size_bytes);

private:
    bool try_write(const std::function<void()>& action);
    std::size_t read_present(std::int64_t offset_bytes, std::span<std::byte> bytes);

    Host& host_;
    Host::Opened opened_;
    std::int64_t size_bytes_;
    std::int64_t countable_bytes_ = 0;
    std::vector<Overlay> overlays_;
    std::optional<platform::Extent>* trace_ = nullptr;
    std::optional<Error> write_failure_;
};

}  // namespace loupe::hdf5
