// tensorloupe-hdf5, the process in which the HDF5 library runs.
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "core/formats/hdf5/helper/host.h"

namespace loupe::hdf5 {
namespace {

class ParentAsHost final : public Host {
public:
    explicit ParentAsHost(platform::Channel& channel) : channel_(channel) {}

    Opened open() override {
        auto opening = ask<Opening>(Packer(Signal::Open));
        return {std::move(opening), channel_.take_file()};
    }

    Buffer read(platform::Extent extent) override {
        return ask<Buffer>(Packer(Signal::Read, extent.offset_bytes, extent.size_bytes));
    }

    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) override {
        ask<Nothing>(Packer(Signal::Write, offset_bytes, bytes));
    }

    void extend(std::int64_t size_bytes) override { ask<Nothing>(Packer(Signal::Extend, size_bytes)); }

    void count_work(std::int64_t size_bytes) override {
        constexpr std::int64_t worth_telling_bytes = 256 << 10;
        untold_bytes_ += size_bytes;
        if (untold_bytes_ < worth_telling_bytes) return;
        channel_.send(Packer(Signal::Working, std::exchange(untold_bytes_, 0)).bytes);
    }

private:
    template <class Reply>
    Reply ask(const Packer& question) {
        channel_.send(question.bytes);
        const Buffer message = channel_.receive(INT64_MAX);
        Unpacker reply(message);
        if (reply.take<Signal>() != Signal::Done) throw reply.take_error();
        return reply.take<Reply>();
    }

    platform::Channel& channel_;
    std::int64_t untold_bytes_ = 0;
};

[[noreturn]] void serve(platform::Channel& channel) {
    // The library holds a chunk as it is stored, decoded and converted, and the reply holds it too.
    constexpr std::int64_t copies = 6;
    ParentAsHost host(channel);
    const std::unique_ptr<Service> service = Service::create(host);
    channel.send(std::as_bytes(std::span(helper_greeting)));
    std::int64_t largest_work_bytes = -1;
    while (true) {
        const Buffer message = channel.receive(INT64_MAX);
        Unpacker request(message);
        const auto call = request.take<Call>();
        if (call.work_bytes > largest_work_bytes) {
            largest_work_bytes = call.work_bytes;
            platform::limit_own_memory(helper_memory_bytes + copies * call.work_bytes);
        }
        channel.send(service->answer(call, request.rest()));
    }
}

}  // namespace
}  // namespace loupe::hdf5

int main() {
    const auto channel = loupe::platform::Channel::to_parent();
    if (!channel) {
        std::fputs("tensorloupe-hdf5 reads HDF5 files for tensorloupe, which starts it by itself\n", stderr);
        return 2;
    }
    // Unwinding would close files, in a library that may be in no state to.
    std::set_terminate([] { std::_Exit(1); });
    loupe::hdf5::serve(*channel);
}
