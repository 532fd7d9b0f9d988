"""Made-up support tickets for the tutorial. A seeded generator composes them from model-written,
model-labelled phrases. Every table draws on the same phrases, so no figure measured on them says
anything about accuracy on real text."""

from __future__ import annotations

import random
from collections.abc import Sequence

_PROBLEMS = {
    "物流": """{}下单五天了还没发货 {}的快递三天没有更新 显示已签收，可我没收到{}
        {}寄到了别的城市 收货地址填错了，{}还能改地址吗 快递员没打电话就把{}放在驿站
        {}的运单号查不到 {}周五之前能送到吗 取件码没发给我，{}拿不出来 {}能不能改发顺丰
        包裹一直停在中转站 两件{}只到了一件 派送的时候家里没人，想约明天再送
        说好次日达，{}现在还在路上 仓库什么时候安排{}出库 {}不给送上楼""",
    "退款": """{}退回去一周了，退款还没到账 {}不想要了，怎么申请退货 {}买重了，帮我取消一单
        {}的退款金额少了二十元 {}支持七天无理由吗 退{}的运费谁承担 {}的退货申请被拒绝了
        {}刚买就降价，能退差价吗 同一笔订单扣了两次钱 钱是退到银行卡还是余额
        {}寄回去你们已经签收，钱呢 取消订单以后优惠券没有返还 {}的定金可以退吗
        {}拍错了型号，不要了 售后单审核三天了还没通过 退款能不能原路返回""",
    "质量": """{}用了两天就坏了 {}开不了机 {}外壳有一道裂缝 {}充不进电 {}有很重的塑料味
        {}工作时噪音特别大 {}的按键没有反应 {}发烫得厉害 {}上有划痕，像是别人用过的
        {}的指示灯一直闪 {}用着用着自动关机 {}做工太差，螺丝都是松的 {}还在保修期，怎么维修
        插上电就跳闸 {}掉漆严重 修过一次又出了同样的故障""",
    "账号": """忘记密码了，登录不上 收不到短信验证码 换了手机号，怎么重新绑定 账号被冻结了
        有人在异地登录我的账号 实名认证一直不通过 想注销账号 会员积分突然清零了
        微信登录以后看不到{}的订单 两个账号能不能合并 昵称和头像改不了 人脸识别总是失败
        想买{}，却提示账户异常 怎么解绑银行卡 支付密码输错被锁了 会员等级怎么降了""",
    "发票": """{}的发票怎么开 发票抬头写错了，要重开 {}能开增值税专用发票吗 电子发票没有发到邮箱
        税号填错了一位 {}的发票金额不对 公司报销需要{}的票据 几个订单能合开一张发票吗
        {}的纸质发票什么时候寄 去年买的{}还能补开发票吗""",
}
_WISHES = {
    "物流": """帮我催一下快递 到底哪天能送到 查查包裹在哪 快递员电话打不通 物流也太慢了
        我后天出差，等着收货 网点说没有这个件 能不能加急配送 丢件了就补发 麻烦尽快发货
        让师傅送到家门口 物流信息一直不动""",
    "退款": """钱什么时候退给我 我要全额退款 查一下退款进度 银行说没有收到退款 把钱退回来就行
        退货单号已经填了 商家一直不同意退 别给我退成优惠券 想退掉重新买 账单上还挂着这笔钱
        还没拆封，可以退吧 少退的钱请补上""",
    "质量": """这质量也太差了 能不能换一台新的 故障视频已经上传 是不是次品 重启也没有用
        附近有维修点吗 担心有安全隐患 照说明书操作还是坏的 请安排师傅检修 保修管不管
        没摔过也没进过水 希望厂家检测一下""",
    "账号": """帮我找回账号 现在没法登录 换了浏览器也登不进去 身份证照片已经提交 担心账号被盗
        申诉了两次没有通过 原来的手机号停用了 个人中心打不开 请帮我重置 一直提示验证失败
        这个号用了五年了 账户资料需要更新""",
    "发票": """财务催着报销 月底前要拿到发票 开票信息已经提交 抬头写公司全称 找不到开票入口
        发票请发到我的邮箱 没有发票入不了账 开普票也可以""",
}
# Real tickets often do not say enough, whatever they turn out to be about.
_VAGUE = """{}的事到底什么时候处理 上次反映的问题还没解决 {}的订单有问题 请人工客服回个电话
    页面上的状态不对 {}这单帮我查一下"""
_ASIDES = """{}月{}日买的 上次联系是{}月{}号 订单尾号{}0{} 我从{}点{}分等到现在 会员号末尾是{}8{}"""
_GOODS = "耳机 电饭煲 台灯 吹风机 键盘 电风扇 加湿器 音箱 扫地机 电动牙刷 豆浆机 显示器"
_OPENINGS = ["", "", "", *"你好， 客服在吗？ 请问 麻烦看一下， 老顾客了， 真是服了， 亲，".split()]
_ENDINGS = ["", "。", *"，谢谢 ，请尽快处理。 ！！！ ，急 ，等回复 。再不管就投诉了 😡".split()]
_HEADER = ["编号", "渠道", "内容", "类别"]
_WRONG_ROWS = (17, 58, 121, 204, 263, 342)

Table = list[list[str]]


def ticket_tables() -> dict[str, Table]:
    """Each table by its name, with its header first."""
    rng = random.Random(0)
    every = list(_PROBLEMS)
    first = every[:-1]  # the last label only appears later
    tickets = _tickets(rng, first, 1001, 400)
    corrections = []
    for number in _WRONG_ROWS:
        row = tickets[number]
        row[2] = _text(rng, [_phrase(rng, _PROBLEMS[row[3]]), _phrase(rng, _WISHES[row[3]])])
        corrections.append([row[0], row[3]])
        row[3] = rng.choice([label for label in first if label != row[3]])
    tickets[90][2:] = tickets[89][2:]  # sent twice
    inbox = _tickets(rng, first, 2001, 20)
    inbox[2][2] = "上次的问题还没解决"  # too vague to answer
    more, test = _tickets(rng, every, 3001, 100), _tickets(rng, every, 4001, 150)
    return {
        "tickets": [_HEADER, *tickets],
        "inbox": [row[:-1] for row in (_HEADER, *inbox)],
        "corrections": [["编号", "类别"], *corrections],
        "more": [_HEADER, *more],
        "test": [_HEADER, *test],
        "month": [_HEADER, *_tickets(rng, every, 5001, 500)],
    }


def _tickets(rng: random.Random, labels: Sequence[str], start: int, count: int) -> Table:
    rows = []
    for number in range(start, start + count):
        label, other = rng.sample(labels, 2)
        parts = [_phrase(rng, _PROBLEMS[label]), _phrase(rng, _WISHES[label])]
        kind = rng.random()
        if kind < 0.06:
            parts = [_phrase(rng, _VAGUE)]
        elif kind < 0.12:  # two matters in one ticket
            parts[1] = "另外" + _phrase(rng, _PROBLEMS[other])
        rows.append([f"T{number}", rng.choice(["App", "网页", "电话"]), _text(rng, parts), label])
    return rows


def _phrase(rng: random.Random, phrases: str) -> str:
    return rng.choice(phrases.split()).format(rng.choice(_GOODS.split()))


def _text(rng: random.Random, parts: list[str]) -> str:
    if rng.random() < 0.5:
        aside = rng.choice(_ASIDES.split()).format(rng.randint(1, 12), rng.randint(1, 28))
        parts = [parts[0], aside, *parts[1:]]
    return rng.choice(_OPENINGS) + "，".join(parts) + rng.choice(_ENDINGS)
