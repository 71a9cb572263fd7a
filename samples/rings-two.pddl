; Two rings of six places, which share p1 and p3.
(define (problem two)
  (:domain rings)
  (:objects left right - ring
            p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 - place
            a b c d e f g h i j - bead)
  (:init (follows left p1 p2) (follows left p2 p3) (follows left p3 p4)
         (follows left p4 p5) (follows left p5 p6) (follows left p6 p1)
         (follows right p1 p7) (follows right p7 p8) (follows right p8 p9)
         (follows right p9 p3) (follows right p3 p10) (follows right p10 p1)
         (holds p1 j) (holds p2 c) (holds p3 h) (holds p4 a) (holds p5 f)
         (holds p6 b) (holds p7 e) (holds p8 i) (holds p9 d) (holds p10 g))
  (:goal (and (holds p1 a) (holds p2 b) (holds p3 c) (holds p4 d) (holds p5 e)
              (holds p6 f) (holds p7 g) (holds p8 h) (holds p9 i) (holds p10 j))))
