"""A step of TRL's trainer on rows with images, with a tiny vision-language model."""

import pytest

import rewards

trl = pytest.importorskip("trl")
import pyarrow.parquet  # noqa: E402
import transformers  # noqa: E402
from datasets import Dataset  # noqa: E402
from PIL import Image  # noqa: E402
from trainer.scripted import tiny_model, tokenizer_with  # noqa: E402

TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% for part in message.content %}{{ '<image>' if part.type == 'image' else part.text }}{% endfor %}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
REPLIES = ['[{"bbox_2d": [250, 500, 750, 1000], "label": "cat"}]', "(250,500),(500,1000)", "[100, 100]", "No cat."]


def tiny_llava():
    tokenizer = tokenizer_with()
    tokenizer.add_tokens("<image>", special_tokens=True)
    images = transformers.CLIPImageProcessorPil(size={"shortest_edge": 8}, crop_size=8)
    processor = transformers.LlavaProcessor(images, tokenizer, 4, "default", TEMPLATE, num_additional_image_tokens=1)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.LlavaConfig(
        vision_config=transformers.CLIPVisionConfig(image_size=8, patch_size=4, **sizes),
        text_config=tiny_model(tokenizer).config,
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
        vision_feature_layer=-1,
    )
    return transformers.LlavaForConditionalGeneration(config), processor


def test_a_step_scales_each_gold_by_its_own_image(tmp_path):
    model, processor = tiny_llava()

    class Scripted(trl.GRPOTrainer):
        def _generate_single_turn(self, *args, **kwargs):
            return [processor.tokenizer.encode(text + "<|im_end|>") for text in REPLIES * 2], None, None

    prompt = [{"role": "user", "content": "Find the cat."}]
    rows = [
        {"prompt": prompt, "image": Image.new("RGB", size, "grey"), "bbox": [10, 10, 20, 10]}
        for size in ((40, 20), (200, 150))
    ]
    arguments = trl.GRPOConfig(
        output_dir=str(tmp_path),
        max_steps=1,
        per_device_train_batch_size=8,
        num_generations=4,
        shuffle_dataset=False,
        use_cpu=True,
        bf16=False,
        logging_steps=1,
        log_completions=True,
        save_strategy="no",
        report_to="none",
    )
    mix = [rewards.get_box_reward(1000, "xywh"), rewards.get_point_reward(1000, "xywh")]
    trainer = Scripted(model, mix, arguments, train_dataset=Dataset.from_list(rows), processing_class=processor)
    before = model.model.multi_modal_projector.linear_1.weight.clone()
    trainer.train()

    table = pyarrow.parquet.read_table(next(tmp_path.glob("completions/*.parquet"))).to_pydict()
    assert table["box_reward"] == [1, 0.5, 0, 0, 0, 0, 0, 0]
    assert table["point_reward"] == [1, 1, 0, 0, 0, 0, 1, 0]
    assert table["point_reward/reason"][:4] == ["correct", "correct", "wrong", "no_answer"]
    assert not model.model.multi_modal_projector.linear_1.weight.equal(before)
