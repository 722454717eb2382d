#include "core/formats/live/array_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/npy/descr.h"
#include "core/jobs/current_stop.h"
#include "core/source/blocks.h"
#include "core/source/parts.h"
#include "core/source/summarizer.h"

namespace loupe::live {
namespace {

/// What Python holds for one request, unless a chunk is larger.
constexpr std::int64_t request_bytes = 2 << 20;
constexpr std::int64_t largest_chunk_bytes = 256 << 20;

scan::Located located_in(const Json& pair, scan::Carrier carrier, DType dtype) {
    if (pair.as_list().size() != 2) pair.refuse("a value and its place");
    const Json& value = pair.items[0];
    const std::int64_t place = pair.items[1].as_integer();
    if (carrier == scan::Carrier::Int64) return {scan::key_of(value.as_integer()), place};
    if (carrier == scan::Carrier::UInt64) return {Scalar::parse(value.text, dtype).to<std::uint64_t>(), place};
    return {scan::key_of(value.as_double()), place};
}

/// For integers, Python sums the differences from the block's minimum.
scan::Moments moments_in(const Json& block, DType dtype) {
    const std::vector<Json>& sums = block.at("moments").as_list();
    if (sums.size() != 5) block["moments"].refuse("five numbers");
    const scan::Moments moments(sums[0].as_integer(), sums[1].as_double(), sums[2].as_double(), sums[3].as_double(),
                                static_cast<int>(sums[4].as_integer()));
    const Json& minimum = block["minimum"].items.at(0);
    if (dtype == DType::UInt64) return moments.shifted(Scalar::parse(minimum.text, dtype).to<std::uint64_t>());
    return dtype.is_integer() || dtype == DType::Bool ? moments.shifted(minimum.as_integer()) : moments;
}

scan::Summary summary_in(const Json& block, DType dtype) {
    scan::Summary summary;
    if (const Json& nan = block["nan"]; !nan.is_null())
        std::tie(summary.nan, summary.first_nan) = std::pair(nan.as_integers().at(0), nan.as_integers().at(1));
    if (const Json& inf = block["inf"]; !inf.is_null())
        std::tie(summary.inf, summary.first_inf) = std::pair(inf.as_integers().at(0), inf.as_integers().at(1));
    if (block["minimum"].is_null()) return summary;
    summary.zeros = block.at("zeros").as_integer();
    summary.minimum = located_in(block.at("minimum"), scan::carrier_of(dtype), dtype);
    summary.maximum = located_in(block.at("maximum"), scan::carrier_of(dtype), dtype);
    summary.moments = moments_in(block, dtype);
    return summary;
}

void add_counts(const Json& block, scan::Tally& tally) {
    if (block["buckets"].is_null()) return;
    const std::vector<std::int64_t> buckets = block["buckets"].as_integers();
    const std::vector<std::int64_t> counts = block.at("counts").as_integers();
    for (std::size_t i = 0; i < buckets.size(); ++i) tally.counts.at(buckets[i]) += counts.at(i);
    tally.has_rounded |= block["has_rounded"].text == "true";
}

class ArraySource final : public Source, public scan::Lender, public scan::Summarizer {
public:
    explicit ArraySource(Array array) : array_(std::move(array)), shape_(array_.shape()), dtype_(array_.dtype()) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return dtype_; }

    Shape chunk_shape() const override {
        const Json& chunks = array_.facts()["chunks"];
        if (chunks.is_null() || std::ssize(chunks.items) != ndim()) return Source::chunk_shape();
        Dims sizes = chunks.as_integers();
        for (int axis = 0; axis < ndim(); ++axis)
            sizes[axis] = std::max<std::int64_t>(std::min(sizes[axis], shape_[axis]), 1);
        return BlockGrid::contiguous(sizes, items_in(largest_chunk_bytes)).block_shape();
    }

    /// A scan would take a large chunk in slices, for each of which Python would make all of it again.
    bool lend(const scan::Loan& loan) const override {
        if (loan.region.num_elements() > most_items()) return false;
        loan.use(read(loan.region, loan.stop).view());
        return true;
    }

    bool summarizes() const override {
        return array_.facts()["summarizes"].text == "true" && dtype_ != DType::LongDouble;
    }

    scan::Summary summarize(const Region& region, const Layout& places, scan::Tally* tally,
                            Progress& progress) const override {
        const StopScope scope(progress.stop());
        Json request = array_.session->request("summarize", array_.number, region);
        request.set("first_place", Json::of_integer(places.offset()));
        request.set("place_strides", Json::of_integers(places.strides()));
        request.set("centre", {Json::Kind::Number, fmt::format("{}", tally != nullptr ? tally->centre : 0)});
        request.set("scale", {Json::Kind::Number, fmt::format("{}", tally != nullptr ? tally->scale : 1)});
        return reporting([&] {
            // Hanging up is what tells Python of a cancellation.
            Connection connection = array_.session->connect();
            connection.send(std::move(request));
            scan::Summary summary;
            for (Json reply = connection.receive(); !reply["summary"].is_null(); reply = connection.receive()) {
                summary.add(summary_in(reply["summary"], dtype_));
                if (tally != nullptr) add_counts(reply["summary"], *tally);
                progress.advance(reply["summary"].at("size").as_integer());
            }
            return summary;
        });
    }

private:
    std::int64_t items_in(std::int64_t size_bytes) const {
        return std::max<std::int64_t>(size_bytes / std::max<std::int64_t>(dtype_.item_bytes(), 1), 1);
    }
    std::int64_t most_items() const { return std::max(items_in(request_bytes), chunk_shape().num_elements()); }

    template <class Action>
    std::invoke_result_t<Action> reporting(Action action) const {
        try {
            return action();
        } catch (...) {
            throw Error::from(std::current_exception()).about(array_.subject);
        }
    }

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const StopScope scope(stop);
        const BlockGrid requests = BlockGrid::contiguous(region.shape(), most_items());
        for (std::int64_t number = 0; number < requests.count(); ++number) {
            throw_if_stopped(stop);
            reporting([&] { ask(region.part(requests[number]), destination.slice(requests[number])); });
        }
    }

    void ask(const Region& region, const TensorView& destination) const {
        const bool is_direct = destination.layout().is_contiguous();
        Tensor packed = is_direct ? Tensor() : Tensor::uninitialized(region.shape(), dtype_);
        const TensorView to = is_direct ? destination : packed.view();
        const std::shared_ptr<Connection> connection = array_.session->borrow();
        connection->send(array_.session->request("read", array_.number, region));
        connection->receive({to.data(), static_cast<std::size_t>(to.byte_size())});
        if (!is_direct) to.copy_to(destination);
    }

    Array array_;
    Shape shape_;
    DType dtype_;
};

}  // namespace

const Json& Array::facts() const {
    const Json& tensors = session->description().at("tensors");
    if (number < 0 || number >= std::ssize(tensors.as_list())) tensors.refuse("a longer list");
    return tensors.items[number];
}

DType Array::dtype() const {
    if (const std::string& name = facts()["dtype"].text; !name.empty()) {
        const DType named = DType::parse(name);
        if (named.is_numeric()) return named;
        throw Error(ErrorKind::NotImplemented, "the dtype " + name + " cannot be read");
    }
    const Descr descr = Descr::from(PythonLiteral::parse(facts().at("descr").as_text()));
    if (!descr.dtype) throw Error(ErrorKind::NotImplemented, descr.obstacle);
    if (descr.dtype->has_handles() || !descr.swap.is_empty() || descr.item_bytes != descr.dtype->item_bytes())
        throw Error(ErrorKind::NotImplemented, "the dtype " + descr.name + " cannot be read");
    return *descr.dtype;
}

SourcePtr array_source(const Array& array) {
    return std::make_shared<ArraySource>(array);
}

}  // namespace loupe::live
