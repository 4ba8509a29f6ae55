defaults: [digits, shared/normalised@_here_, _self_]
name: few
sample: 90
