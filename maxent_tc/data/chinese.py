"""Chinese for the English format strings that `translator` is given."""

CHINESE = {
    # Workbooks.
    "id": "编号",
    "label": "类别",
    "labels (with | between)": "类别（多个用 | 分隔）",
    "title": "标题",
    "text": "正文",
    "predicted_label": "预测类别",
    "prefilled_label": "预填类别",
    "checked": "已核对",
    "probability": "概率",
    "probabilities": "各类别概率",
    "label_{}": "候选{}",
    "probability_{}": "候选{}概率",
    "label (correct it here)": "类别（请在此列修改）",
    "suggested label": "建议改为",
    "probability of the given label": "原类别的概率",
    "finding": "问题",
    "source": "出处",
    "doubtful label": "类别可疑",
    "same text, other label": "相同文本的类别不一致",
    "not judged": "无法判断",
    "(none)": "（无）",
    # The service's page.
    "Try a text": "试一试",
    "Title (optional)": "标题（可不填）",
    "Text": "正文",
    "Type or paste a text to see its label.": "输入或粘贴一段文本，即可看到它的类别。",
    "No label: the model knows nothing in this text.": "没有类别：模型不认识这段文本中的任何内容。",
    "No label: none reaches its threshold.": "没有类别：各类别的概率均未达到其阈值。",
    "No label: the likeliest, {}, is under its threshold of {}.": (
        "没有类别：最可能的“{}”未达到其阈值 {}。"
    ),
    "No label: the likeliest label was retired.": "没有类别：最可能的类别已停用。",
    "Words in green speak for {}": "绿色的字词使模型倾向于“{}”这一类别",
    "Words in red speak against it": "红色的字词则相反",
    "The model does not know this value of {}, and ignores it.": (
        "模型没有学过“{}”的这个取值，判断时未使用它。"
    ),
    "Likeliest labels": "最可能的类别",
    "The service refused this text.": "服务拒绝了这段文本。",
    "This text is too long for the service.": "这段文本太长，服务无法处理。",
    "The model failed on this text.": "模型处理这段文本时出错。",
    "A rule gives {}, as the text has “{}”.": "类别“{}”由规则给出，因为文本中含有“{}”。",
    "The model's file was replaced, but cannot be used. The old model is still answering.": (
        "模型文件已被替换，但新文件无法使用。现在回答的仍是旧模型。"
    ),
    "Threshold: {}": "阈值：{}",
    "Labels with their own threshold: {}": "单独设有阈值的类别：{}",
    "Threshold of the other labels: {}": "其他类别的阈值：{}",
    "The service does not answer.": "服务没有响应。",
}
