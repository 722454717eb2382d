#include "core/formats/hdf5/helper/helper.h"

#include <algorithm>
#include <system_error>

#include "core/io/io_error.h"
#include "core/io/program.h"

namespace loupe::hdf5 {
namespace {

constexpr std::int64_t longest_greeting_bytes = 256;
constexpr const char* hang_cause = "it is damaged: the HDF5 library hangs on it";

std::vector<std::filesystem::path> places_of_helper() {
    if (const auto chosen = platform::environment_variable("TENSORLOUPE_HDF5")) return {path_from_text(*chosen)};
    return platform::places_of_program("tensorloupe-hdf5");
}

std::string text_of_call(const Call& call, const Buffer& request) {
    return std::to_string(call.file_number) + ' ' +
           std::string(reinterpret_cast<const char*>(request.data()), request.size());
}

}  // namespace

/// Waits for its turn. A mutex is not fair, so a long listing could keep one from a tile for seconds.
class Helper::Place {
public:
    Place(Helper& helper, const std::stop_token& stop) : helper_(helper) {
        std::unique_lock lock(helper_.mutex_);
        helper_.line_.push_back(this);
        if (helper_.line_moved_.wait(lock, stop, [&] { return helper_.line_.front() == this; })) return;
        helper_.line_.remove(this);
        throw_if_stopped(stop);
    }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    ~Place() {
        const std::lock_guard lock(helper_.mutex_);
        helper_.file_ = nullptr;
        helper_.line_.pop_front();
        helper_.line_moved_.notify_all();
    }

private:
    Helper& helper_;
};

Buffer Helper::call(const ServedFile& file, const Buffer& request, std::int64_t work_bytes,
                    const std::stop_token& stop) {
    const Place place(*this, stop);
    if (output_failure_) std::rethrow_exception(output_failure_);
    file_ = &file;
    input_failure_ = nullptr;
    const Call call{file.number, work_bytes};
    if (child_ && !child_->is_ours()) child_.reset();
    Buffer message = in_process_ ? in_process_->answer(call, request) : call_child(call, request, stop);
    if (output_failure_) std::rethrow_exception(output_failure_);
    // The library would take it for damage, which lasts.
    if (input_failure_) std::rethrow_exception(input_failure_);
    Unpacker reply(message);
    if (reply.take<Signal>() != Signal::Done) throw reply.take_error();
    message.erase(message.begin(), message.end() - std::ssize(reply.rest()));
    return message;
}

void Helper::start(const std::stop_token& stop) {
    watchdog_.forget_helper();
    for (const std::filesystem::path& program : places_of_helper()) {
        if (!platform::is_program(program)) continue;
        watchdog_.start_call(0);
        try {
            child_ = std::make_unique<platform::Child>(program);
            const Buffer greeting =
                child_->channel().receive(longest_greeting_bytes, [&] { watch(platform::Channel::idle_period, stop); });
            if (std::ranges::equal(greeting, std::as_bytes(std::span(helper_greeting)))) return;
        } catch (const std::system_error& error) {
            child_.reset();
            throw io_error("", "start " + path_text(program), error.code());
        }
        child_.reset();  // It belongs to another version.
    }
    in_process_ = Service::create(*this);
}

Buffer Helper::call_child(const Call& call, const Buffer& request, const std::stop_token& stop) {
    if (!hangs_.empty() && hangs_.contains(text_of_call(call, request))) throw LibraryFailure(hang_cause);
    // An earlier call may have left the damage that this one meets, so a helper that was not new gets a successor.
    for (bool is_new = false;;) {
        try {
            is_new = !child_;
            if (is_new) start(stop);
            return child_ ? converse(call, request, stop) : in_process_->answer(call, request);
        } catch (const std::system_error&) {
            child_.reset();
            if (is_new || file_->output != nullptr)
                throw LibraryFailure("it is damaged: the HDF5 library crashes on it");
        } catch (const LibraryFailure&) {
            child_.reset();
            hangs_.insert(text_of_call(call, request));
            throw;
        } catch (...) {
            child_.reset();
            throw;
        }
    }
}

Buffer Helper::converse(const Call& call, const Buffer& request, const std::stop_token& stop) {
    const platform::Channel::Idle idle = [&] { watch(platform::Channel::idle_period, stop); };
    watchdog_.start_call(call.work_bytes + std::ssize(request));
    Packer whole(call);
    whole.put_raw(request);
    child_->channel().send(whole.bytes, idle);
    while (true) {
        Buffer message = child_->channel().receive(helper_memory_bytes + call.work_bytes, idle);
        Unpacker arguments(message);
        const auto signal = arguments.take<Signal>();
        if (signal == Signal::Done || signal == Signal::Failed) return message;
        // A helper that keeps talking leaves no idle time.
        watch({}, stop);
        serve(signal, arguments, idle);
    }
}

void Helper::serve(Signal signal, Unpacker& arguments, const platform::Channel::Idle& idle) {
    if (signal == Signal::Working) return count_work(arguments.take_number());
    Packer reply(Signal::Done);
    std::optional<Opened> opened;
    try {
        const std::int64_t offset_bytes = signal == Signal::Open ? 0 : arguments.take_number();
        switch (signal) {
            case Signal::Open: reply.put(opened.emplace(open()).opening); break;
            case Signal::Read: reply.put(read({offset_bytes, arguments.take_number()})); break;
            case Signal::Write: write(offset_bytes, arguments.take_bytes()); break;
            case Signal::Extend: extend(offset_bytes); break;
            default: throw_senseless();
        }
    } catch (const Error& error) {
        reply = Packer(Signal::Failed, error);
    }
    child_->channel().send(reply.bytes, idle, opened && opened->file ? &*opened->file : nullptr);
}

void Helper::watch(Watchdog::Time waited, const std::stop_token& stop) {
    throw_if_stopped(stop);
    const Watchdog::Verdict verdict = watchdog_.judge(waited, child_->busy_time());
    if (verdict == Watchdog::Verdict::Spinning) throw LibraryFailure(hang_cause);
    if (verdict == Watchdog::Verdict::Stalled) throw Error(ErrorKind::Io, "the HDF5 library has stopped answering");
}

void Helper::use_output(const std::function<void(const FileWriter&)>& action) {
    if (output_ == nullptr) throw_senseless();
    try {
        action(*output_);
    } catch (...) {
        if (!output_failure_) output_failure_ = std::current_exception();
        throw Error::from(std::current_exception());
    }
}

Host::Opened Helper::open() {
    if (file_->opening.is_remote) return {file_->opening};
    if (file_->input) {
        return attempt_io("", "open", [&] {
            return Opened{file_->opening, platform::SharedFile(file_->input->handle())};
        });
    }
    if (output_ != nullptr) throw Error(ErrorKind::Io, "the file is no longer open for writing");
    output_ = file_->output;
    return {file_->opening};
}

Buffer Helper::read_remote(platform::Extent extent) {
    const std::int64_t rest_bytes = std::max<std::int64_t>(file_->input->size_bytes() - extent.offset_bytes, 0);
    Buffer bytes(static_cast<std::size_t>(std::min(extent.size_bytes, rest_bytes)));
    try {
        if (!bytes.empty()) file_->input->read(extent.offset_bytes, bytes);
    } catch (...) {
        input_failure_ = std::current_exception();
        throw Error::from(input_failure_);
    }
    return bytes;
}

Buffer Helper::read(platform::Extent extent) {
    if (extent.offset_bytes < 0 || extent.size_bytes < 0) throw_senseless();
    if (file_ != nullptr && file_->opening.is_remote) return read_remote(extent);
    Buffer bytes;
    use_output([&](const FileWriter& output) {
        const std::int64_t rest_bytes = std::max<std::int64_t>(output.size_bytes() - extent.offset_bytes, 0);
        bytes.resize(static_cast<std::size_t>(std::min(extent.size_bytes, rest_bytes)));
        if (!bytes.empty()) bytes.resize(output.read(extent.offset_bytes, bytes));
    });
    return bytes;
}

void Helper::write(std::int64_t offset_bytes, std::span<const std::byte> bytes) {
    if (offset_bytes < 0 || offset_bytes > INT64_MAX - std::ssize(bytes)) throw_senseless();
    // A session that was given up still has its file closed, but nothing of that is written.
    if (file_ == nullptr) throw Error(ErrorKind::Cancelled, "cancelled");
    use_output([&](const FileWriter& output) { output.write(offset_bytes, bytes); });
}

void Helper::extend(std::int64_t size_bytes) {
    use_output([&](const FileWriter& output) {
        if (file_ != nullptr && size_bytes > output.size_bytes()) output.resize(size_bytes);
    });
}

}  // namespace loupe::hdf5
