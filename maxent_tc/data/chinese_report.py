"""Chinese for the report's English format strings."""

REPORT_CHINESE = {
    "Evaluation report": "模型评估报告",
    "There are too few documents to test the model.": "文本太少，无法测试模型。",
    "The model sorts texts under {:,} labels.": "本模型将文本分为 {:,} 个类别。",
    (
        "It was tested on {:,} documents by {}-fold cross-validation: each was answered by a "
        "model trained without it. Texts that are the same, or nearly so, count once."
    ): (
        "本次用 {:,} 条文本做了 {} 折交叉验证，即每条文本都由没有学过它的模型来判断。"
        "相同或几乎相同的文本只算一条。"
    ),
    "It was tested on {:,} documents whose labels are known.": (
        "本次用 {:,} 条已标注的文本进行测试。"
    ),
    "It gives every label whose probability is at least {:g}.": (
        "凡概率不低于 {:g} 的类别，模型都会给出。"
    ),
    (
        "Of the labels that it gave, <b>{:.1%}</b> were right, and it found <b>{:.1%}</b> of "
        "the true ones."
    ): "给出的类别中有 <b>{:.1%}</b> 是正确的，应有的类别找出了 <b>{:.1%}</b>。",
    "These labels have their own threshold: {}.": "以下类别单独设有阈值：{}。",
    "{}, or the label's own": "{} 或该类别单独的阈值",
    "Only the row in force uses the labels' own thresholds.": (
        "只有标着“当前”的一行使用各类别单独的阈值。"
    ),
    (
        "{:,} of the documents get no label under any threshold, as their likeliest label "
        "was retired."
    ): "有 {:,} 条文本最可能的类别已停用，无论阈值多少都不给出类别。",
    "It answers only when its probability is at least {:g}.": (
        "只有概率不低于 {:g} 时，模型才给出类别。"
    ),
    (
        "It answered <b>{:.1%}</b> of the documents, and <b>{:.1%}</b> of those answers were right."
    ): ("它自动分类了 <b>{:.1%}</b> 的文本，其中 <b>{:.1%}</b> 是正确的。"),
    "That leaves {:,} for a person to label.": "还有 {:,} 条需要人工处理。",
    "With no threshold, it would get {:.1%} of them all right.": (
        "如果不设阈值，准确率为 {:.1%}。"
    ),
    "It got <b>{:.1%}</b> of them right.": "其中 <b>{:.1%}</b> 分类正确。",
    "Its commonest mistake was to take {} for {}, in {:,} of the documents.": (
        "最常见的错误是把“{}”误判为“{}”，共 {:,} 条。"
    ),
    "Its commonest mistake would then be to take {} for {}, in {:,} of the documents.": (
        "此时最常见的错误是把“{}”误判为“{}”，共 {:,} 条。"
    ),
    "These documents cannot show a precision of {:g}%.": ("现有文本不足以证明精确率能达到 {:g}%。"),
    "These documents cannot show as high a precision as was asked for.": (
        "现有文本不足以证明能达到训练时要求的精确率。"
    ),
    (
        "The model was trained on about {:,} of these documents, so the figures are higher than"
        " new text would give."
    ): ("这些文本中约有 {:,} 条参与过训练，因此各项指标会高于模型在新文本上的表现。"),
    "{} (found {:,} of {:,})": "{}（找到 {:,} 条，共 {:,} 条）",
    " and {:,} more": "，另有 {:,} 个",
    "Almost never given: {}.": "模型几乎从不给出这些类别：{}。",
    "Almost never given, even with no threshold: {}.": (
        "即使不设阈值，模型也几乎从不给出这些类别：{}。"
    ),
    "The threshold is the cause: a lower one finds more of them, at a lower precision.": (
        "原因在于阈值：调低阈值能找到更多，但精确率会下降。"
    ),
    "To find more of them, label more such texts.": "要找到更多，请多标注一些这类文本。",
    "To find more of them, give a lower threshold, or label more such texts.": (
        "要找到更多，请调低阈值，或多标注一些这类文本。"
    ),
    "To find more of them, train with --label-weights balanced, or label more such texts.": (
        "要找到更多，请在训练时加上 --label-weights balanced，或多标注一些这类文本。"
    ),
    "These labels were retired, so their documents count as wrong: {}": (
        "以下类别已停用，相应文本均计为错误：{}"
    ),
    "No document tests these labels of the model: {}": "以下类别没有测试文本：{}",
    "The model does not know these labels, so their documents count as wrong: {}": (
        "模型没有学过以下类别，相应文本均计为错误：{}"
    ),
    "micro F1": "微平均 F1",
    "macro F1": "宏平均 F1",
    "exact match": "完全匹配率",
    "accuracy": "准确率",
    "precision": "精确率",
    "recall": "召回率",
    "coverage": "覆盖率",
    "threshold": "阈值",
    "accuracy with no threshold": "不设阈值的准确率",
    "recall with no threshold": "不设阈值的召回率",
    "calibration error": "校准误差",
    "documents": "文本数",
    "given no label": "未给出类别",
    "Exact match is {}.": "完全匹配率为 {}。",
    "Precision is {}.": "精确率为 {}。",
    "Accuracy is {}.": "准确率为 {}。",
    "An exact match is a document given all its labels and no other.": (
        "完全匹配指给出的类别不多也不少。"
    ),
    "Precision is the share of answers that are right.": "精确率指给出的结果中正确的比例。",
    "A document given no label counts as wrong.": "未给出类别的文本计为错误。",
    "Recipe {}, {:,} labels, threshold {}.": "训练方案 {}，共 {:,} 个类别，阈值 {}。",
    "(none)": "（无）",
    "none": "无",
    "None.": "没有。",
    ", ": "、",
    "; ": "；",
    "Levels": "各层级的表现",
    (
        "Level 1 is the top. A parent given in place of a child counts at its own level, and is"
        " no answer below it. All other figures are for the leaves."
    ): (
        "第 1 层是最上层。只给出上级类别时，结果计入该层，在其下各层视为未给出类别。其余指标均"
        "按最细一级的类别计算。"
    ),
    "level": "层级",
    "no answer": "未给出类别",
    "accuracy (95% interval)": "准确率（95% 置信区间）",
    "exact match (95% interval)": "完全匹配率（95% 置信区间）",
    "precision (95% interval)": "精确率（95% 置信区间）",
    "right (95% interval)": "实际正确率（95% 置信区间）",
    "Labels": "各类别的表现",
    "label": "类别",
    "missed": "漏判",
    "micro average": "微平均",
    "macro average": "宏平均",
    "The other {:,} labels": "其余 {:,} 个类别",
    "Those with the most documents missed come first.": "漏判最多的类别排在前面。",
    "A document given no label counts as missed.": "未给出类别的文本也计为漏判。",
    "Confusion matrix": "混淆矩阵",
    "Rows are true labels and columns are answers, shaded by their share of the row.": (
        "行是实际类别，列是模型的判断；颜色越深，占该行的比例越高。"
    ),
    " Of {:,} labels, these are in the commonest confusions.": (
        "共有 {:,} 个类别，这里只列出最容易混淆的。"
    ),
    "Here each answer is the likeliest label, with no threshold.": (
        "这里不设阈值，按每条文本最可能的类别统计。"
    ),
    "commonest: true → answer": "最常见：实际类别 → 模型判断",
    "(others)": "（其他）",
    "Calibration": "概率是否可信",
    "How often answers of each probability were right. Under the dashes is too sure.": (
        "模型给出的概率与实际正确率的对比。落在虚线下方，说明模型过于自信。"
    ),
    (
        " Each document's likeliest label counts, and so does any other with a probability of "
        "{} or more, whether or not it was given."
    ): ("统计范围是每条文本最可能的类别，以及概率不低于 {} 的其他类别，无论是否给出。"),
    "stated probability": "模型给出的概率",
    "stated": "给出的概率",
    "right": "实际正确率",
    "Precision against {}": "精确率与{}",
    "A higher threshold answers fewer documents (coverage), usually more of them rightly.": (
        "阈值越高，自动分类的文本越少（覆盖率越低），但结果通常越可靠。"
    ),
    "A higher threshold finds fewer of the true labels, and gives fewer wrong ones.": (
        "阈值越高，找出的类别越少，误判也越少。"
    ),
    "<b>{} (in force)</b>": "<b>{}（当前）</b>",
    "The most confident mistakes": "最有把握却判错的文本",
    "True label → answer. Green speaks for the true label, and red for the wrong answer.": (
        "实际类别 → 模型判断。绿色的字词支持实际类别，红色的支持错误的判断。"
    ),
    "Labels wrongly given or missed. The worst of each text's is explained.": (
        "以下是误判或漏判的类别，每条文本只解释其中最严重的一个。"
    ),
    "Of a long text, the most telling passage is shown.": "较长的文本只显示影响最大的一段。",
    "The model gave {} {:.1%}, and the true label {:.1%}.": (
        "模型认为“{}”的概率为 {:.1%}，实际类别的概率为 {:.1%}。"
    ),
    "A rule gives {}, as the text has “{}”.": "类别“{}”由规则给出，因为文本中含有“{}”。",
    "wrongly given {} ({:.1%})": "误判为 {}（{:.1%}）",
    "missed {} ({:.1%})": "漏判 {}（{:.1%}）",
    " (true: {})": "（实际类别：{}）",
    "Green speaks for {}, and red against it.": (
        "绿色的字词使模型倾向于“{}”这一类别，红色的字词则相反。"
    ),
    "({:,} more)": "（其余 {:,} 项）",
    "(bias)": "（偏置）",
    "(caution)": "（保守调整）",
    "(offset)": "（校准偏移）",
    "(rival)": "（竞争类别）",
    "stands for the start or the end of the title or the body.": "表示标题或正文的开头或结尾。",
    "stands for any word in Latin letters.": "表示任意一个由拉丁字母组成的词。",
    "holds the model back, as the text is unlike its training texts or says little.": (
        "表示文本与训练数据差别较大或信息太少，模型因此降低了把握。"
    ),
    "is what calibration adds to the score of every label.": "是校准时给每个类别加上的分数。",
    "is the effect of the best other label's score.": "是其他类别中最高得分带来的影响。",
    "The threshold was chosen for a precision of {:g}%.": "阈值是按精确率 {:g}% 选定的。",
    "Here the precision is lower than {:g}%, by more than chance.": "本次的精确率显著低于 {:g}%。",
    "Here the model gave no label, so that no longer holds.": (
        "本次模型没有给出任何类别，该精确率已不再成立。"
    ),
    "These documents do not show it to be lower.": "这些文本没有表明精确率低于该值。",
    "It is lower for these labels: {}": "以下类别的精确率偏低：{}",
    "Rules decided {:,} of the documents, and of those {} were right.": (
        "有 {:,} 条文本由规则决定，其中 {} 是正确的。"
    ),
    "For a precision of {:g}%, set the threshold to <b>{}</b>. It covers {:.1%}.": (
        "要达到 {:g}% 的精确率，请把阈值设为 <b>{}</b>，此时覆盖率为 {:.1%}。"
    ),
    "A label's precision is the share of its answers that are right.": (
        "精确率是判为该类别的文本中判对的比例。"
    ),
    "Its recall is the share of its documents that were found.": (
        "召回率是该类别的文本中被找出的比例。"
    ),
    "F1 is one figure for both, which is high only if both are.": "F1 综合两者，两者都高它才高。",
    "The calibration error is the mean gap between the two, so 0 is best.": (
        "校准误差是概率与实际正确率之间的平均差距，越接近 0 越好。"
    ),
    "Would more labels help?": "继续标注还有用吗？",
    "These documents are too few to tell whether more labels would pay.": (
        "文本太少，还看不出继续标注是否有用。"
    ),
    "More labels are still paying.": "继续标注仍然有用。",
    "More labels of this kind are no longer paying much.": "再标注同类文本，收益已经不大。",
    "The last doubling changed the accuracy by {:+.1f} points.": (
        "标注量最近一次翻倍，准确率变化了 {:+.1f} 个百分点。"
    ),
    "share of the labelled texts": "所用标注文本的比例",
    "labelled texts": "标注文本数",
}
