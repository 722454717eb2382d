#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <random>

#include "core/io/channel_limits.h"
#include "core/io/process.h"
#include "core/io/windows_calls.h"

namespace loupe::platform {
namespace {

/// On a child's command line, the numbers of its pipe and its memory follow this.
constexpr std::wstring_view channel_flag = L" --tensorloupe-channel ";

/// What a Channel's socket stands for here.
struct Connection {
    OwnedHandle pipe;
    OwnedHandle done = OwnedHandle::checked(::CreateEventW(nullptr, TRUE, FALSE, nullptr));
    /// Only at the parent's end.
    TiedProcess child;
    /// Of the frame that is being read.
    std::uint64_t unread_bytes = 0;
};

Connection& connection_of(std::intptr_t socket) {
    return *reinterpret_cast<Connection*>(socket);
}

/// A pipe cannot carry a handle, so what is put into it goes in frames that have room for one's number.
struct FrameHeader {
    std::uint64_t size_bytes = 0;
    std::intptr_t file = 0;
};

/// Returns the bytes that it moved.
std::size_t transfer(const Connection& connection, const Channel::Idle& idle,
                     const std::function<BOOL(OVERLAPPED*)>& start) {
    const HANDLE pipe = connection.pipe.get();
    OVERLAPPED operation{};
    operation.hEvent = connection.done.get();
    const DWORD cause = cause_unless(start(&operation));
    if (cause != ERROR_SUCCESS && cause != ERROR_IO_PENDING) throw_windows_error(cause);
    // Another child of this program may have inherited the other end, and keep it open after ours has died.
    const std::array<HANDLE, 2> events{operation.hEvent, connection.child.process.get()};
    const DWORD period_ms = idle ? static_cast<DWORD>(Channel::idle_period.count()) : INFINITE;
    DWORD count = 0;
    try {
        while (cause == ERROR_IO_PENDING) {
            const DWORD woken = ::WaitForMultipleObjects(events[1] != nullptr ? 2 : 1, events.data(), FALSE, period_ms);
            if (woken == WAIT_OBJECT_0) break;
            if (woken != WAIT_TIMEOUT) throw_windows_error(ERROR_BROKEN_PIPE);
            idle();
        }
    } catch (...) {
        // Until then, the system may write to `operation` and to the buffer.
        ::CancelIoEx(pipe, &operation);
        ::GetOverlappedResult(pipe, &operation, &count, TRUE);
        throw;
    }
    require(::GetOverlappedResult(pipe, &operation, &count, TRUE));
    return count;
}

void read_pipe(const Connection& connection, std::span<std::byte> bytes, const Channel::Idle& idle) {
    while (!bytes.empty()) {
        bytes = bytes.subspan(transfer(connection, idle, [&](OVERLAPPED* operation) {
            return ::ReadFile(connection.pipe.get(), bytes.data(), static_cast<DWORD>(bytes.size()), nullptr,
                              operation);
        }));
    }
}

/// An unnamed pipe goes one way and has no time limit. This one takes a single client, so nobody else can be on it
/// once both ends are open. The second end can be inherited.
std::pair<OwnedHandle, OwnedHandle> new_pipe() {
    constexpr DWORD buffer_bytes = 2 * longest_socket_message_bytes;
    std::random_device random;
    const std::wstring name =
        LR"(\\.\pipe\tensorloupe-helper-)" + std::to_wstring(random()) + L"-" + std::to_wstring(random());
    SECURITY_ATTRIBUTES own{sizeof own, owner_only_access(), FALSE};
    OwnedHandle ours = OwnedHandle::checked(
        ::CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                           PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, buffer_bytes, buffer_bytes, 0, &own));
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    OwnedHandle theirs = OwnedHandle::checked(::CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inherited,
                                                            OPEN_EXISTING, FILE_FLAG_OVERLAPPED, nullptr));
    return {std::move(ours), std::move(theirs)};
}

TiedProcess start_child(const std::filesystem::path& program, std::array<HANDLE, 2> inherited) {
    SIZE_T list_bytes = 0;
    ::InitializeProcThreadAttributeList(nullptr, 1, 0, &list_bytes);
    std::vector<std::byte> room(list_bytes);
    STARTUPINFOEXW startup{};
    startup.StartupInfo.cb = sizeof startup;
    // Its standard streams are none, and starting it shows no busy cursor.
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK;
    startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data());
    require(::InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &list_bytes));
    const std::shared_ptr<void> list(startup.lpAttributeList, ::DeleteProcThreadAttributeList);
    require(::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(),
                                        sizeof inherited, nullptr, nullptr));
    const std::wstring arguments = std::wstring(channel_flag) + std::to_wstring(to_native(inherited[0])) + L" " +
                                   std::to_wstring(to_native(inherited[1]));
    // Without a console, it does not get the Ctrl+C that the parent handles.
    return start_tied(program, arguments, DETACHED_PROCESS | EXTENDED_STARTUPINFO_PRESENT,
                      JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, startup.StartupInfo);
}

std::intptr_t copy_of(std::intptr_t handle, HANDLE for_process) {
    HANDLE copy = nullptr;
    require(::DuplicateHandle(::GetCurrentProcess(), to_handle(handle), for_process, &copy, 0, FALSE,
                              DUPLICATE_SAME_ACCESS));
    return to_native(copy);
}

}  // namespace

SharedFile::SharedFile(const Handle& original) : native_(copy_of(original.native(), ::GetCurrentProcess())) {}

SharedFile::~SharedFile() {
    if (native_ != -1) ::CloseHandle(to_handle(native_));
}

std::size_t SharedFile::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    return read_at(to_handle(native_), offset_bytes, bytes);
}

std::unique_ptr<Channel> Channel::to_parent() {
    const std::wstring_view command = ::GetCommandLineW();
    const std::size_t flag = command.rfind(channel_flag);
    if (flag == std::wstring_view::npos) return nullptr;
    wchar_t* rest = nullptr;
    const HANDLE pipe = to_handle(std::wcstoll(command.data() + flag + channel_flag.size(), &rest, 10));
    if (::GetFileType(pipe) != FILE_TYPE_PIPE) return nullptr;
    const OwnedHandle memory(to_handle(std::wcstoll(rest, nullptr, 10)));
    // A crash here is foreseen, and no reason for a dialog or a report.
    ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
#ifdef _MSC_VER
    _set_abort_behavior(0, _WRITE_ABORT_MSG | _CALL_REPORTFAULT);
#endif
    return std::unique_ptr<Channel>(
        new Channel(reinterpret_cast<std::intptr_t>(new Connection{OwnedHandle(pipe)}), to_native(memory.get())));
}

Channel::Channel(std::intptr_t socket, std::intptr_t memory) : socket_(socket) {
    std::unique_ptr<Connection> connection(&connection_of(socket));
    void* const start = ::MapViewOfFile(to_handle(memory), FILE_MAP_WRITE, 0, 0, shared_memory_bytes);
    require(start != nullptr);
    memory_ = {static_cast<std::byte*>(start), shared_memory_bytes};
    static_cast<void>(connection.release());
}

Channel::~Channel() {
    delete &connection_of(socket_);
    ::UnmapViewOfFile(memory_.data());
}

void Channel::put(std::span<const std::byte> bytes, const Idle& idle, const SharedFile* file) const {
    const Connection& connection = connection_of(socket_);
    const FrameHeader header{bytes.size(),
                             file != nullptr ? copy_of(file->native_, connection.child.process.get()) : 0};
    std::vector<std::byte> frame(sizeof header + bytes.size());
    std::memcpy(frame.data(), &header, sizeof header);
    std::ranges::copy(bytes, frame.data() + sizeof header);
    for (std::span<const std::byte> rest = frame; !rest.empty();) {
        rest = rest.subspan(transfer(connection, idle, [&](OVERLAPPED* operation) {
            return ::WriteFile(connection.pipe.get(), rest.data(), static_cast<DWORD>(rest.size()), nullptr, operation);
        }));
    }
}

void Channel::get(std::span<std::byte> bytes, const Idle& idle) {
    Connection& connection = connection_of(socket_);
    while (!bytes.empty()) {
        if (connection.unread_bytes == 0) {
            FrameHeader header;
            read_pipe(connection, std::as_writable_bytes(std::span(&header, 1)), idle);
            connection.unread_bytes = header.size_bytes;
            // A damaged child could name any of its parent's handles.
            if (header.file != 0 && !connection.child.process) file_.emplace(SharedFile(header.file));
        }
        const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(bytes.size(), connection.unread_bytes));
        read_pipe(connection, bytes.first(count), idle);
        connection.unread_bytes -= count;
        bytes = bytes.subspan(count);
    }
}

Child::Child(const std::filesystem::path& program) : parent_id_(::GetCurrentProcessId()) {
    auto [ours, theirs] = new_pipe();
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    const OwnedHandle memory = OwnedHandle::checked(::CreateFileMappingW(
        INVALID_HANDLE_VALUE, &inherited, PAGE_READWRITE, 0, static_cast<DWORD>(shared_memory_bytes), nullptr));
    channel_.reset(
        new Channel(reinterpret_cast<std::intptr_t>(new Connection{std::move(ours)}), to_native(memory.get())));
    TiedProcess& child = connection_of(channel_->socket_).child;
    child = start_child(program, {theirs.get(), memory.get()});
    id_ = to_native(child.process.get());
}

Child::~Child() {
    // One that is stuck in a driver would never end, and holds nothing that matters.
    constexpr DWORD patience_ms = 5000;
    ::TerminateProcess(to_handle(id_), 1);
    ::WaitForSingleObject(to_handle(id_), patience_ms);
}

std::optional<std::chrono::nanoseconds> Child::busy_time() const {
    FILETIME created{};
    FILETIME ended{};
    FILETIME in_kernel{};
    FILETIME in_program{};
    if (::GetProcessTimes(to_handle(id_), &created, &ended, &in_kernel, &in_program) == FALSE) return std::nullopt;
    return std::chrono::nanoseconds(tick_ns *
                                    (std::bit_cast<std::int64_t>(in_kernel) + std::bit_cast<std::int64_t>(in_program)));
}

bool Child::is_ours() const {
    return ::GetCurrentProcessId() == parent_id_;
}

bool is_program(const std::filesystem::path& path) {
    const DWORD attributes = ::GetFileAttributesW(system_path(path).c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

void limit_own_memory(std::int64_t size_bytes) {
    static const HANDLE job = [] {
        const HANDLE own = ::CreateJobObjectW(nullptr, nullptr);
        ::AssignProcessToJobObject(own, ::GetCurrentProcess());
        return own;
    }();
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY;
    limits.ProcessMemoryLimit = static_cast<SIZE_T>(size_bytes);
    ::SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

}  // namespace loupe::platform
