#include <atomic>
#include <charconv>

#include "core/formats/live/array_source.h"
#include "core/source/parts.h"
#include "core/tensor/scan_kernels.h"

namespace loupe::live {
namespace {

std::string bytes_in(const Json& hex) {
    std::string bytes;
    for (std::size_t at = 0; at + 1 < hex.as_text().size(); at += 2) {
        unsigned char byte = 0;
        std::from_chars(&hex.text[at], &hex.text[at] + 2, byte, 16);
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

/// From the start of the block, which also holds other tensors.
Layout layout_in_block(const Json& shared, const Shape& shape, std::int64_t item_bytes) {
    const auto in_items = [item_bytes](std::int64_t size_bytes) {
        if (size_bytes % item_bytes != 0) throw_invalid("its elements are not aligned");
        return size_bytes / item_bytes;
    };
    Dims strides = Layout::row_major(shape).strides();
    if (const Json& given = shared["strides_bytes"]; !given.is_null()) {
        strides = given.as_integers();
        for (std::int64_t& stride : strides) stride = in_items(stride);
    }
    Layout layout(shape, strides, in_items(shared.at("offset_bytes").as_integer()));
    if (layout.lowest_position() < 0 || layout.highest_position() >= shared.at("block_bytes").as_integer() / item_bytes)
        throw_invalid("it lies outside its block");
    return layout;
}

class GpuSource final : public Source, public scan::Lender {
public:
    GpuSource(SessionPtr session, SourcePtr in_python, GpuMemory memory, const Layout& layout)
        : session_(std::move(session)),
          in_python_(std::move(in_python)),
          memory_(std::move(memory)),
          values_(memory_.data.get(), layout, in_python_->dtype(), memory_.device) {}

    const Shape& shape() const override { return in_python_->shape(); }
    DType dtype() const override { return in_python_->dtype(); }

    bool lend(const scan::Loan& loan) const override {
        return device_block_bytes() > 0 && try_on_gpu([&] { loan.use(values_.slice(loan.region)); });
    }

    std::int64_t device_block_bytes() const override {
        constexpr std::int64_t block_bytes = std::int64_t{128} << 20;
        return !has_failed_ && scan::kernels_of(memory_.device.backend(), dtype()) != nullptr ? block_bytes : 0;
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        if (!try_on_gpu([&] { values_.slice(region).copy_to(destination, stop); }))
            in_python_->read(region, destination, stop);
    }

    template <class Work>
    bool try_on_gpu(Work work) const {
        // The memory of a program that has gone may hold anything.
        if (has_failed_ || session_->state() >= Session::State::Gone) return false;
        try {
            work();
            return true;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Device && error.kind() != ErrorKind::OutOfMemory) throw;
            has_failed_ = true;
        }
        return false;
    }

    /// It makes Python keep the memory, so it must outlast the mapping.
    SessionPtr session_;
    SourcePtr in_python_;
    GpuMemory memory_;
    ConstTensorView values_;
    mutable std::atomic<bool> has_failed_ = false;
};

}  // namespace

SourcePtr try_gpu_source(const Array& array, SourcePtr in_python, const GpuMemoryOpener& open) {
    if (!open || array.facts()["is_on_gpu"].text != "true" || in_python->shape().num_elements() == 0) return nullptr;
    try {
        const std::shared_ptr<Connection> connection = array.session->borrow();
        connection->send(array.session->request("share", array.number));
        const Json shared = connection->receive();
        const Layout layout = layout_in_block(shared, in_python->shape(), in_python->dtype().item_bytes());
        GpuMemory memory = open(bytes_in(shared.at("gpu")), bytes_in(shared.at("handle")));
        return std::make_shared<GpuSource>(array.session, std::move(in_python), std::move(memory), layout);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled) throw;
        return nullptr;
    }
}

}  // namespace loupe::live
