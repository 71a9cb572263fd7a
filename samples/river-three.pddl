(define (problem three)
  (:domain river)
  (:objects wolf goat cabbage - thing
            near far - bank)
  (:init (boat near) (on wolf near) (on goat near) (on cabbage near)
         (eats wolf goat) (eats goat cabbage))
  (:goal (forall (?thing - thing) (on ?thing far))))
