import gc
import weakref

import pytest
import torch
from datasets import Dataset, DatasetDict
from safetensors.torch import load_file
from transformers import EarlyStoppingCallback, TrainerCallback, pipeline

import hf_cpkd
from hf_cpkd.presets import load_answer_set
from hf_cpkd.training.data import StepSampler
from tests.support import tiny
from tests.support.tiny import toy_records


def weights_after(trainer):
    trainer.train()
    return trainer.model.state_dict()


def prompts_seen(model, tokenizer):
    """A list that fills with (in training mode, prompt) as `model` runs."""
    seen = []

    def record(module, args, kwargs):
        seen.extend(
            (module.training, text.replace("<pad>", "")) for text in tokenizer.batch_decode(kwargs["input_ids"])
        )

    model.register_forward_pre_hook(record, with_kwargs=True)
    return seen


@pytest.fixture
def teacher(trained):
    return hf_cpkd.RobertaForConnectivePrompt.from_pretrained(trained / "teacher")


def test_alpha_1_is_plain_cross_entropy(make_trainer, teacher):
    plain = weights_after(make_trainer())
    torch.testing.assert_close(weights_after(make_trainer(teacher_model=teacher, alpha=1.0, temperature=3.0)), plain)
    assert not torch.allclose(weights_after(make_trainer(teacher_model=teacher))["lm_head.bias"], plain["lm_head.bias"])


def test_accumulating_2_x_8_equals_a_batch_of_16(make_trainer, teacher):
    # Plain SGD without clipping, since Adam would hide a wrong scale.
    common = {
        "teacher_model": teacher,
        "train_dataset": toy_records(41),
        "optim": "sgd",
        "max_grad_norm": 0,
        "learning_rate": 0.3,
    }
    whole = weights_after(make_trainer(**common))
    halves = weights_after(make_trainer(per_device_train_batch_size=8, gradient_accumulation_steps=2, **common))
    torch.testing.assert_close(halves, whole)
    assert not torch.allclose(whole["lm_head.bias"], make_trainer().model.lm_head.bias, atol=1e-3)


def test_a_long_batch_run_in_pieces_gives_the_same_weights_and_log(make_trainer, teacher, monkeypatch):
    options = {"teacher_model": teacher, "optim": "sgd", "max_grad_norm": 0, "learning_rate": 0.3, "logging_steps": 1}
    whole, split = make_trainer(**options), make_trainer(**options)
    expected = weights_after(whole)
    sizes = []
    split.model.register_forward_pre_hook(
        lambda _, args, kwargs: sizes.append(kwargs["input_ids"].numel()), with_kwargs=True
    )
    monkeypatch.setattr("hf_cpkd.training.steps.CPU_TOKENS_AT_ONCE", 70)
    torch.testing.assert_close(weights_after(split), expected)
    assert max(sizes) <= 70
    assert split.state.log_history[1] == pytest.approx(whole.state.log_history[1], rel=1e-4)


def test_the_teacher_is_read_once_without_gradients_and_freed(make_trainer, trained):
    teacher = hf_cpkd.RobertaForConnectivePrompt.from_pretrained(trained / "teacher").train()
    trainer = make_trainer(teacher_model=teacher, num_train_epochs=3)
    seen = prompts_seen(teacher, trainer.processing_class)
    trainer.train()
    assert [training for training, _ in seen] == [False] * 32
    assert teacher.training
    assert all(weight.grad is None for weight in teacher.parameters())
    alive = weakref.ref(teacher)
    del teacher
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("strategy", ["group_by_length", "random"])
def test_teacher_logits_stay_with_their_rows(make_trainer, backbone_without_dropout, strategy):
    checked = []

    class Checking(hf_cpkd.DistillationTrainer):
        def loss_terms(self, outputs, batch):
            # The student is the teacher's twin and learns nothing, so each row's logits must be its own.
            torch.testing.assert_close(batch["teacher_logits"], outputs.connective_logits, atol=1e-5, rtol=0)
            checked.append(batch["input_ids"].shape[1])
            assert batch["attention_mask"][:, -1].any()
            return super().loss_terms(outputs, batch)

    # The twin lists its answers backwards.
    answers = {}
    for word, sense in reversed(load_answer_set("pdtb3").items()):
        answers.setdefault(sense, []).append(word)
    twin, _ = tiny.load(backbone_without_dropout, answer_set=answers)
    records = [{"arg1": "a", "arg2": "b", "senses": ["NoRel"]}, *toy_records(60)]
    options = {"learning_rate": 0.0, "num_train_epochs": 2, "train_sampling_strategy": strategy}
    make_trainer(trainer_class=Checking, teacher_model=twin, train_dataset=records, **options).train()
    assert len(checked) == 8
    assert len(set(checked)) > 1


def test_hints_reach_the_teachers_training_rows_and_nothing_else(make_trainer):
    validation = toy_records(8, seed=1)
    fitting = make_trainer(hint_ratio=0.5, seed=3, eval_dataset=validation)
    seen = prompts_seen(fitting.model, fitting.processing_class)
    fitting.train()
    hinted = {text for _, text in seen if "Answer:" in text}
    assert 5 < len(hinted) < 27
    assert all(training for training, text in seen if text in hinted)
    assert all(text.endswith("Answer: contingency</s>") for text in hinted if "<mask> rain" in text)

    seen.clear()
    student = make_trainer(teacher_model=fitting.model, hint_ratio=1.0, seed=4, eval_dataset=validation)
    seen_by_student = prompts_seen(student.model, student.processing_class)
    student.train()
    assert {text for _, text in seen if "Answer:" in text} == hinted
    assert len(seen_by_student) == 40
    assert not any("Answer:" in text for _, text in seen_by_student)


def test_steps_group_like_lengths_and_cover_every_row():
    lengths, epoch = list(range(100)), 0
    sampler = StepSampler(lengths, 10, "group_by_length", seed=1, epoch=lambda: epoch)
    first = list(sampler)
    assert sorted(first) == lengths
    assert all(max(first[i : i + 10]) - min(first[i : i + 10]) == 9 for i in range(0, 100, 10))
    assert list(sampler) == first
    epoch = 1
    assert list(sampler) != first


def test_predictions_keep_input_order_and_unanswerable_rows_are_errors(make_trainer, trained, pipe):
    records = [
        *toy_records(18, seed=5),
        *({"arg1": "a", "arg2": "wind", "senses": [s]} for s in ("Expansion.Disjunction", "NoRel")),
    ]
    model = hf_cpkd.RobertaForConnectivePrompt.from_pretrained(trained)
    trainer = make_trainer(
        model, per_device_eval_batch_size=3, compute_metrics=lambda found: {"second": found.label_ids[1]}
    )
    output = trainer.predict(Dataset.from_list(records))
    ranked = pipe(records)
    assert [model.config.id2label[index] for index in output.predictions.argmax(-1)] == [row["label"] for row in ranked]
    assert torch.tensor(output.predictions).softmax(-1).amax(-1).tolist() == pytest.approx(
        [row["score"] for row in ranked], abs=1e-5
    )
    assert output.label_ids[:18].tolist() == output.predictions.argmax(-1)[:18].tolist()
    assert output.metrics["test_accuracy"] == 18 / 19
    assert output.metrics["test_second"] == model.config.label2id["Comparison.Contrast"]


def test_the_best_epoch_is_kept_with_only_the_last_checkpoint_beside_it(make_trainer, tmp_path):
    scores, snapshots, on_disk = iter([0.2, 0.9, 0.5, 0.4]), [], []

    class Watching(TrainerCallback):
        def on_save(self, args, state, control, model, **kwargs):
            snapshots.append(model.lm_head.dense.weight.detach().clone())
            on_disk.append(sorted(path.name[-1] for path in tmp_path.glob("out/checkpoint-*")))

    options = {"eval_dataset": toy_records(4), "compute_metrics": lambda _: {"accuracy": next(scores)}}
    trainer = make_trainer(num_train_epochs=4, callbacks=[Watching()], **options)
    trainer.train()
    trainer.save_model()
    assert on_disk == [["2"], ["4"], ["4", "6"], ["4", "8"]]
    assert torch.equal(load_file(tmp_path / "out/model.safetensors")["lm_head.dense.weight"], snapshots[1])
    assert "value: 0.9\n" in (tmp_path / "out/README.md").read_text()


@pytest.mark.parametrize("options", [{"early_stopping_patience": 2}, {"callbacks": [EarlyStoppingCallback(2)]}])
def test_early_stopping(make_trainer, options):
    trainer = make_trainer(num_train_epochs=9, learning_rate=0.0, eval_dataset=toy_records(4), **options)
    trainer.train()
    assert trainer.state.epoch == 3


def test_the_log_shows_the_two_terms(make_trainer, teacher):
    trainer = make_trainer(
        teacher_model=teacher,
        logging_steps=2,
        temperature=2.0,
        per_device_train_batch_size=4,
        gradient_accumulation_steps=2,
    )
    trainer.train()
    logs = [log for log in trainer.state.log_history if "loss" in log]
    assert len(logs) == 2
    assert all(log["loss"] == pytest.approx(0.4 * log["ce_loss"] + 0.6 * 4 * log["kd_loss"], rel=1e-4) for log in logs)


@pytest.mark.filterwarnings("ignore:`gradient_checkpointing` is deprecated")
def test_gradient_checkpointing_gives_the_same_weights(make_trainer):
    trainer = make_trainer(gradient_checkpointing=True)
    torch.testing.assert_close(weights_after(trainer), weights_after(make_trainer()))
    assert trainer.model.roberta.encoder.layer[0].gradient_checkpointing


def test_torch_compile_gives_the_same_weights_and_saves_them(make_trainer, tmp_path):
    # This backend traces forward and backward like the default one, and needs no C++ compiler.
    common = {"optim": "sgd", "eval_dataset": toy_records(4)}
    trainer = make_trainer(torch_compile_backend="aot_eager", **common)
    trainer.train()
    trainer.save_model(tmp_path / "compiled")
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] > 0
    torch.testing.assert_close(
        load_file(tmp_path / "compiled/model.safetensors"), dict(weights_after(make_trainer(**common)))
    )


def test_after_training_in_bf16_prediction_is_in_fp32(make_trainer, tmp_path):
    trainer = make_trainer(bf16=True)
    trainer.train()
    trainer.save_model()
    in_memory = pipeline("implicit-discourse", model=trainer.model, tokenizer=trainer.processing_class)
    assert in_memory(tiny.PAIRS) == pipeline("implicit-discourse", model=str(tmp_path / "out"))(tiny.PAIRS)


def test_a_loss_that_is_not_finite_stops_training(make_trainer):
    trainer = make_trainer()
    trainer.model.lm_head.dense.bias.data[0] = torch.nan
    with pytest.raises(FloatingPointError, match="loss is nan at step 0"):
        trainer.train()


def test_a_mismatched_teacher_fails_at_construction(make_trainer, backbone, xlm_backbone):
    with pytest.raises(ValueError, match="another answer set.*'by' for Expansion.Manner"):
        make_trainer(teacher_model=tiny.load(backbone, answer_set="pdtb2")[0])
    foreign, its_tokenizer = tiny.load(xlm_backbone)
    with pytest.raises(ValueError, match="teacher_processing_class"):
        make_trainer(teacher_model=foreign)
    assert make_trainer(teacher_model=foreign, teacher_processing_class=its_tokenizer).train().global_step == 2


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (DatasetDict(train=Dataset.from_list(toy_records(4))), r"holds the splits \['train'\]"),
        ([{"arg1": "a", "arg2": "", "senses": []}], "Row 0 of train_dataset has arg2=''"),
        ([{"arg1": "a", "arg2": "b"}], "No training row can be used: no gold sense"),
        (iter(toy_records(4)), "must be a Dataset or a list"),
    ],
)
def test_bad_training_data(make_trainer, dataset, message):
    with pytest.raises(ValueError, match=message):
        make_trainer(train_dataset=dataset)
