repo:
  namespace: rmacheck
  api: v2.0
