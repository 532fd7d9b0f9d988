"""Chinese for the English format strings that `translator` is given."""

CHINESE = {
    # The service's page.
    "Try a text": "试一试",
    "Title (optional)": "标题（可不填）",
    "Text": "正文",
    "Type or paste a text to see its label.": "输入或粘贴一段文本，即可看到它的类别。",
    "No label: the model knows nothing in this text.": "没有类别：模型不认识这段文本中的任何内容。",
    "No label: none reaches the threshold.": "没有类别：各类别的概率均未达到阈值。",
    "Threshold: {:.1%}": "阈值：{:.1%}",
    "Speaks for": "支持",
    "Speaks against": "不支持",
    "Likeliest labels": "最可能的类别",
    "The service refused this text:": "服务拒绝了这段文本：",
    "The service does not answer.": "服务没有响应。",
}
