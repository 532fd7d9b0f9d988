"""The built-in stopword list (model-written).

It keeps negations (不 没 无 非 未 别) and words of degree (很 太 最): they decide a review.
"""

from collections.abc import Callable, Iterable

_CHINESE = """
的 地 得 之 了 着 过 所 吗 呢 吧 啊 呀 嘛 哦 啦 么 等 等等
我 你 您 他 她 它 咱 我们 你们 他们 她们 它们 咱们 自己 大家 人家 其
这 那 此 该 各 每 某 本 这个 那个 这些 那些 这里 那里 这儿 那儿 这样 那样 这么 那么 这种 那种
其他 其它 其中 其余 如此 什么 怎么 怎样 哪 哪个 哪些 哪里 谁 为什么
和 与 及 跟 同 或 或者 以及 并 并且 而 而且 则 于是 然后 因为 所以 因此 由于 如果 假如 只要 即使
在 于 从 自 向 往 朝 对 对于 关于 至于 把 被 给 让 以 为 为了 由 按 按照 依照 根据 通过 随着
是 有 就 也 都 还 又 再 已 已经 曾 曾经 将 将要 正 正在 即 便 乃
个 些 一 一个 一些 一种 一下 上 下 中 里 内 时 时候 之后 之前 之间 以后 以前 以来 方面 进行
"""


def _chinese() -> list[str]:
    return _CHINESE.split()


STOPWORD_LISTS: dict[str, Callable[[], Iterable[str]]] = {"none": list, "builtin": _chinese}
