#include "ui/models/statistics_feed.h"

#include "ui/common/byte_size.h"

namespace loupe::ui {

StatisticsFeed::StatisticsFeed(Services& services) : services_(services) {}

StatisticsFeed::~StatisticsFeed() {
    services_.background.release(std::move(source_));
}

void StatisticsFeed::follow(SourcePtr source, const QString& name, double unasked_bytes) {
    if (!source && !source_) return;
    scan_.stop();
    lull_.stop();
    services_.background.release(std::exchange(source_, std::move(source)));
    name_ = name;
    if (!source_) return change_to(State::Nothing);
    if (size_bytes() > unasked_bytes) return change_to(State::Waiting);
    lull_.start();
    change_to(State::Scanning);
}

void StatisticsFeed::scan() {
    scan_.start(
        "Scanning " + name_, Priority::Scan,
        [source = source_](Progress& progress) {
            return std::make_shared<const Statistics>(statistics_of(*source, progress));
        },
        [this](std::shared_ptr<const Statistics> statistics) {
            statistics_ = std::move(statistics);
            change_to(State::Done);
        },
        [this](const Error& error) {
            error_ = error.what();
            change_to(error.kind() == ErrorKind::Cancelled ? State::Waiting : State::Failed);
        });
    change_to(State::Scanning);
}

double StatisticsFeed::size_bytes() const {
    return byte_size(source_->shape(), source_->dtype());
}

void StatisticsFeed::change_to(State state) {
    if (state != State::Scanning && state != State::Done) statistics_.reset();
    state_ = state;
    emit changed();
}

}  // namespace loupe::ui
