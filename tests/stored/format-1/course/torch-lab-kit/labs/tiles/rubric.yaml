format: 1
points:
  Flat: {shape: 2, layers: 5, logits: 1.5}
  Deep: {shape: 3, layers: 6, logits: 2.5}
  Extra: {shape: 1, layers: 1, logits: 1}
bonus: [Extra]
manual_points: 4
visibility: after_due_date
hidden: {seed: 80417}
limits: {call_seconds: 1}
