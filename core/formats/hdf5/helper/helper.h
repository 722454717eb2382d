#pragma once

#include <condition_variable>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>

#include "core/formats/hdf5/helper/host.h"
#include "core/formats/hdf5/helper/watchdog.h"
#include "core/io/file.h"
#include "core/io/file_writer.h"

namespace loupe::hdf5 {

struct ServedFile {
    /// One of these two is null.
    std::shared_ptr<const File> input;
    const FileWriter* output = nullptr;
    Opening opening;
    /// No other file of this program has it.
    std::int64_t number = 0;
};

/// The library crashed or hung in a call.
class LibraryFailure : public Error {
public:
    explicit LibraryFailure(const std::string& message) : Error(ErrorKind::BadFile, message) {}
};

/// Runs the library in the program tensorloupe-hdf5, which it starts when needed and again after a failure. Without
/// that program, the library runs in this process. Safe from several threads, which are served in order.
class Helper final : private Host {
public:
    /// Returns what follows Done, or throws what follows Failed. A file that is being written does not survive a
    /// LibraryFailure or a cancellation.
    Buffer call(const ServedFile& file, const Buffer& request, std::int64_t work_bytes, const std::stop_token& stop);

private:
    class Place;

    void start(const std::stop_token& stop);
    Buffer call_child(const Call& call, const Buffer& request, const std::stop_token& stop);
    Buffer converse(const Call& call, const Buffer& request, const std::stop_token& stop);
    void serve(Signal signal, Unpacker& arguments, const platform::Channel::Idle& idle);
    void watch(Watchdog::Time waited, const std::stop_token& stop);
    /// Keeps what the writer throws for the caller, since the library would lose its kind.
    void use_output(const std::function<void(const FileWriter&)>& action);

    Buffer read_remote(platform::Extent extent);

    Opened open() override;
    Buffer read(platform::Extent extent) override;
    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) override;
    void extend(std::int64_t size_bytes) override;
    void count_work(std::int64_t size_bytes) override { watchdog_.count_work(size_bytes); }

    std::mutex mutex_;
    std::condition_variable_any line_moved_;
    std::list<const Place*> line_;

    // These belong to the first in the line.
    const ServedFile* file_ = nullptr;
    std::exception_ptr input_failure_;
    std::exception_ptr output_failure_;
    /// Once the library has opened it.
    const FileWriter* output_ = nullptr;
    Watchdog watchdog_;
    /// Whole calls, which are not made again.
    std::set<std::string> hangs_;
    std::unique_ptr<platform::Child> child_;
    std::unique_ptr<Service> in_process_;
};

}  // namespace loupe::hdf5
