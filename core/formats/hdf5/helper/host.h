#pragma once

#include <memory>

#include "core/formats/hdf5/helper/protocol.h"
#include "core/io/process.h"

namespace loupe::hdf5 {

/// What the library needs from the program, during a call and for the file of that call.
class Host {
public:
    struct Opened {
        Opening opening;
        /// For reading. A file that is written or remote is read through the host.
        std::optional<platform::SharedFile> file;
    };

    virtual ~Host() = default;

    virtual Opened open() = 0;
    /// It falls short only at the end.
    virtual Buffer read(platform::Extent extent) = 0;
    virtual void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) = 0;
    /// It never shrinks the file, since bytes after HDF5's own are part of it too.
    virtual void extend(std::int64_t size_bytes) = 0;
    /// Tells the watchdog of bytes that were dealt with.
    virtual void count_work(std::int64_t size_bytes) = 0;
};

/// The library's side of the protocol. For one thread at a time.
class Service {
public:
    /// The host outlives it.
    static std::unique_ptr<Service> create(Host& host);
    virtual ~Service() = default;

    /// Takes a verb and its arguments. Returns Done or Failed, and what follows that.
    virtual Buffer answer(const Call& call, std::span<const std::byte> request) = 0;
};

}  // namespace loupe::hdf5
