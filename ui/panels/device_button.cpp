#include "ui/panels/device_button.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

using Place = Placement::Place;

DeviceButton::DeviceButton(Services& services)
    : services_(services), lull_(services.background, [this] {
          if (!model_ || !services_.residency->wants_load(*model_->tensor().draft)) return;
          start_load(
              [](Residency& gpus, const Draft& draft, Progress& progress) { gpus.load_if_wanted(draft, progress); });
      }) {
    set_look(this, "word");
    setObjectName("device");
    setFont(interface_font(12));
    setFocusPolicy(Qt::TabFocus);
    hide();
    services.residency->on_change(
        [this] { QMetaObject::invokeMethod(this, &DeviceButton::refresh, Qt::QueuedConnection); });
    connect(this, &QToolButton::clicked, this, [this] {
        if (!services_.residency->known_survey()) {
            surveying_ = services_.background.run(
                Priority::Task, [gpus = services_.residency](Progress&) { return gpus->survey(); },
                [this](const GpuSurvey&) { refresh(); }, [this](const Error& error) { emit failed(error.what()); });
        }
        fill_menu();
    });
}

DeviceButton::~DeviceButton() {
    services_.residency->on_change([] {});
}

void DeviceButton::set_model(TabModel* model) {
    if (model_) model_->disconnect(this);
    model_ = model;
    lull_.stop();
    menu_->close();
    refresh();
    if (model == nullptr) return;
    for (const auto signal : {&TabModel::plane_changed, &TabModel::selection_changed, &TabModel::sheet_changed})
        connect(model, signal, this, &DeviceButton::note_work);
    if (services_.residency->choice().kind == DeviceChoice::Kind::Cuda) note_work();
}

void DeviceButton::note_work() {
    if (!model_->document()->input()->is_local()) return;
    if (!lull_.isActive() && services_.residency->wants_load(*model_->tensor().draft)) lull_.start();
}

void DeviceButton::load(std::optional<int> gpu_index) {
    start_load([gpu_index](Residency& gpus, const Draft& draft, Progress& progress) {
        gpus.load(draft, progress, gpu_index);
    });
}

void DeviceButton::start_load(std::function<void(Residency&, const Draft&, Progress&)> work) {
    loads_.remove_if([](const Scan& scan) { return !scan.is_running(); });
    loads_.emplace_back(services_.background, services_.scans)
        .start(
            "Loading " + model_->title() + " to the GPU", Priority::Survey,
            [gpus = services_.residency, draft = model_->tensor().draft, work = std::move(work)](Progress& progress) {
                work(*gpus, *draft, progress);
                return true;
            },
            [](bool) {},
            [this](const Error& error) {
                if (error.kind() != ErrorKind::Cancelled) emit failed(error.what());
            });
}

void DeviceButton::release() {
    releasing_ = services_.background.run(
        Priority::Request,
        [gpus = services_.residency, draft = model_->tensor().draft](Progress&) {
            gpus->release(*draft);
            return true;
        },
        [](bool) {}, [this](const Error& error) { emit failed(error.what()); });
}

void DeviceButton::refresh() {
    setVisible(model_ != nullptr);
    if (!model_) return;
    const Placement placement = services_.residency->placement(*model_->tensor().draft);
    const QString device = text_of(placement.device_name);
    setText((placement.place == Place::Cpu   ? "On CPU"
             : placement.place == Place::Gpu ? "On " + device
                                             : "Loading to " + device) +
            " ▾");
    const QString why = "On the CPU, because " + text_of(placement.reason);
    setToolTip(placement.reason.empty() ? "Where this tensor is read from" : plain_tooltip(why));
    if (placement.is_failure && std::exchange(told_reason_, placement.reason) != placement.reason) emit news(why);
    if (menu_->isVisible()) fill_menu();
}

void DeviceButton::fill_menu() {
    const Placement placement = services_.residency->placement(*model_->tensor().draft);
    const std::optional<GpuSurvey> survey = services_.residency->known_survey();
    const auto tell = [this](const QString& text) {
        menu_->addAction(without_mnemonics(fontMetrics().elidedText(text, Qt::ElideRight, 700)))->setEnabled(false);
    };
    menu_->clear();
    if (!survey) tell("Looking for a GPU…");
    if (survey && survey->gpus.empty()) tell("No GPU: " + text_of(survey->reason));
    if (survey && !survey->gpus.empty() && !placement.reason.empty())
        tell("On the CPU, because " + text_of(placement.reason));
    if (!survey || survey->gpus.empty()) tell("Load to GPU");
    const std::vector<GpuInfo> gpus = survey ? survey->gpus : std::vector<GpuInfo>();
    for (const GpuInfo& gpu : gpus) {
        const QString text = QString("Load to GPU %1 (%2, %3)")
                                 .arg(QString::number(gpu.index), without_mnemonics(text_of(gpu.model)),
                                      size_text(static_cast<double>(gpu.total_bytes)));
        menu_->addAction(text, this, [this, index = gpu.index] { load(index); })
            ->setEnabled(placement.device_name != gpu.name());
    }
    menu_->addAction(placement.place == Place::Loading ? "Cancel Loading" : "Release", this, &DeviceButton::release)
        ->setEnabled(placement.place != Place::Cpu);
    const QSize size = menu_->sizeHint();
    const QPoint corner = mapToGlobal(rect().topRight()) - QPoint(size.width(), size.height());
    menu_->isVisible() ? menu_->setGeometry({corner, size}) : menu_->popup(corner);
}

}  // namespace loupe::ui
